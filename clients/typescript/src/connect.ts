import { Client } from "./client.js";
import { closeCodes } from "./connection.js";
import type { AnyGame, GameTypes } from "./game.js";
import type { ConnectOptions } from "./options.js";
import { socketUrl } from "./servers.js";
import type { CloseReason } from "./socket.js";

/** The server refused the player, or could not be reached in time. */
export class ConnectError extends Error implements CloseReason {
  override name = "ConnectError";
  readonly code: number;
  readonly reason: string;

  constructor(url: URL | readonly URL[], { code, reason }: CloseReason) {
    const hosts = [url].flat().map(({ host }) => host);
    super(`cannot connect to ${hosts.join(" or ")}: ${reason} (${code})`);
    this.code = code;
    this.reason = reason;
  }
}

/**
 * Joins the game, and resolves once the first frame is in the copy. For a world with standbys, give
 * every member's URL. Each of them is shown the player's token or guest secret.
 */
export async function connect<G extends GameTypes = AnyGame>(
  url: string | URL | readonly (string | URL)[],
  options: ConnectOptions = {},
): Promise<Client<G>> {
  let urls = [url].flat().map(socketUrl);
  if (urls.length === 0) throw new TypeError("the list of servers' URLs is empty");
  const client = new Client<G>(urls, options);
  client.onMove((world) => (urls = [new URL(world)]));
  const { timeoutMs = 10_000 } = options;
  let latest: CloseReason = {
    code: closeCodes.timedOut,
    reason: `no frame came in ${timeoutMs} ms; is the world paused?`,
  };
  return new Promise((resolve, reject) => {
    const stopWaiting = client.onStatus((status, cause) => {
      if (status === "reconnecting") return void (latest = cause!);
      clearTimeout(timer);
      stopWaiting();
      if (status === "connected") resolve(client);
      else reject(new ConnectError(urls, cause!));
    });
    const giveUp = (): void => {
      stopWaiting();
      client.close();
      reject(new ConnectError(urls, latest));
    };
    // A longer wait than this would overflow, and fire at once.
    const timer = setTimeout(giveUp, Math.min(timeoutMs, 2 ** 31 - 1));
  });
}
