import { Client } from "./client.js";
import { closeCodes } from "./connection.js";
import type { AnyGame, GameTypes } from "./game.js";
import type { ConnectOptions } from "./options.js";
import type { CloseReason } from "./socket.js";

/** The server refused the player, or could not be reached in time. */
export class ConnectError extends Error implements CloseReason {
  override name = "ConnectError";
  readonly code: number;
  readonly reason: string;

  constructor(url: URL, { code, reason }: CloseReason) {
    super(`cannot connect to ${url.host}: ${reason} (${code})`);
    this.code = code;
    this.reason = reason;
  }
}

/** Joins the game, and resolves once the first frame is in the copy. */
export async function connect<G extends GameTypes = AnyGame>(
  url: string | URL,
  options: ConnectOptions = {},
): Promise<Client<G>> {
  const address = socketUrl(url);
  const client = new Client<G>(address, options);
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
      else reject(new ConnectError(address, cause!));
    });
    const giveUp = (): void => {
      stopWaiting();
      client.close();
      reject(new ConnectError(address, latest));
    };
    // A longer wait than this would overflow, and fire at once.
    const timer = setTimeout(giveUp, Math.min(timeoutMs, 2 ** 31 - 1));
  });
}

/** Takes `http` and `https` too, so that a page can give its own address. */
function socketUrl(url: string | URL): URL {
  const text = String(url).trim();
  if (!/^(ws|http)s?:\/\//i.test(text)) {
    throw new TypeError("the server's URL must start with ws://, wss://, http:// or https://");
  }
  const address = new URL(text.replace(/^http/i, "ws"));
  address.hash = "";
  return address;
}
