import { defaultGuestSecret, defaultSocketClass } from "#platform";

import type { ConnectOptions } from "./options.js";
import { ProtocolError } from "./protocol/bytes.js";
import { decodeMessage, encodeHello, subprotocol } from "./protocol/records.js";
import type { Hello, ServerRecord } from "./protocol/records.js";
import { Servers } from "./servers.js";
import type { CloseReason, Socket } from "./socket.js";

export const closeCodes = {
  left: 1000,
  cut: 1006,
  schemaChanged: 1012,
  malformed: 4000,
  tokenExpired: 4002,
  tooSlow: 4007,
  timedOut: 4008,
  notLeader: 4009,
  moved: 4010,
} as const;

/** A connection that lasts this long resets the back-off. */
const steadyMs = 5000;
const defaultSilenceMs = 8000;
/** Just over the time between heartbeats, and so about when a standby has taken over. */
const clusterSilenceMs = 2250;
/** How long a member of a cluster gets to open a socket. It doubles, for slow networks. */
const firstOpenMs = 1000;
/** In a cluster, the back-off starts to grow only after about as long as a takeover may take. */
const quickRounds = 20;
/** After this many moves with no frame between, the worlds may be sending the client in a circle. */
const quickMoves = 4;

interface Attempt {
  socket?: Socket;
  opened?: boolean;
  startedAt: number;
  heardAt: number;
}

export interface ConnectionEvents {
  resumption(): Pick<Hello, "stream" | "acknowledged">;
  /** A throw from here ends the connection for good. */
  record(record: ServerRecord): void;
  /** Another attempt follows. */
  interrupted(cause: CloseReason): void;
  /** The same, but that attempt is at another world. */
  moved(cause: CloseReason): void;
  closed(cause: CloseReason): void;
}

/** Keeps a WebSocket to the server that leads, and replaces it for as long as the close codes allow. */
export class Connection {
  readonly #given: readonly URL[];
  #servers: Servers;
  readonly #options: ConnectOptions;
  readonly #events: ConnectionEvents;
  readonly #credential: NonNullable<ConnectOptions["token"]>;
  /** What belongs to any other attempt is ignored. */
  #attempt: Attempt | undefined;
  /** The watchdog during an attempt, and the back-off between two. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  #failures = 0;
  #movesSinceFrame = 0;
  #openMs = firstOpenMs;
  /** The server that the latest message came from. */
  #served: string | undefined;
  #closed = false;

  constructor(urls: readonly URL[], options: ConnectOptions, events: ConnectionEvents) {
    this.#given = urls;
    this.#servers = new Servers(urls);
    this.#options = options;
    this.#events = events;
    this.#credential = options.token ?? options.guestSecret ?? defaultGuestSecret(urls[0]!);
    void this.#open();
  }

  get url(): string {
    return this.#servers.current;
  }

  send(message: Uint8Array): void {
    this.#attempt?.socket?.send(message);
  }

  close(cause: CloseReason): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#drop(cause.code);
    this.#events.closed(cause);
  }

  async #open(): Promise<void> {
    const now = performance.now();
    const attempt: Attempt = (this.#attempt = { startedAt: now, heardAt: now });
    this.#watch();
    try {
      const credential = await this.#freshCredential();
      if (this.#attempt !== attempt) return;
      attempt.socket = this.#dial(credential);
      this.#restartWatch();
    } catch (error) {
      if (this.#attempt === attempt) this.#end({ code: closeCodes.cut, reason: messageOf(error) });
    }
  }

  async #freshCredential(): Promise<string> {
    return typeof this.#credential === "string" ? this.#credential : await this.#credential();
  }

  #dial(credential: string): Socket {
    const socketClass = this.#options.WebSocket ?? defaultSocketClass();
    const socket = new socketClass(this.#servers.current, subprotocol);
    const current = (): boolean => this.#attempt?.socket === socket;
    const guest = this.#options.token === undefined;
    let failure = "the connection was cut or refused";
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => {
      if (!current()) return;
      this.#attempt!.opened = true;
      this.#restartWatch();
      // A world sends on whoever resumes a session that has left it, though the entity may be back.
      const inCircle = this.#movesSinceFrame > quickMoves;
      const resumption = inCircle ? { stream: 0n, acknowledged: 0 } : this.#events.resumption();
      socket.send(encodeHello({ guest, credential, ...resumption }));
    });
    socket.addEventListener("message", ({ data }) => current() && this.#receive(data));
    socket.addEventListener("error", (event) => {
      // Browsers keep the cause from the page.
      if ("message" in event && event.message) failure = event.message as string;
    });
    socket.addEventListener("close", ({ code, reason }) => {
      if (!current()) return;
      if (code === closeCodes.moved) return this.#move(reason);
      if (code === closeCodes.notLeader) reason = this.#servers.redirect(reason);
      this.#end({ code, reason: reason || failure });
    });
    return socket;
  }

  #receive(data: unknown): void {
    const attempt = this.#attempt!;
    attempt.heardAt = performance.now();
    if (attempt.heardAt - attempt.startedAt > steadyMs || this.#served !== this.#servers.current) {
      this.#served = this.#servers.current;
      this.#failures = 0;
      this.#openMs = firstOpenMs;
      this.#servers.startRound();
    }
    try {
      if (typeof data === "string") throw new ProtocolError("a message is text");
      for (const record of decodeMessage(new Uint8Array(data as ArrayBuffer))) {
        if (record.kind === "frame") this.#movesSinceFrame = 0;
        if (this.#attempt === attempt) this.#events.record(record);
      }
    } catch (error) {
      const reason = `the server broke the protocol: ${messageOf(error)}`;
      this.close({ code: closeCodes.malformed, reason });
    }
  }

  #restartWatch(): void {
    clearTimeout(this.#timer);
    this.#attempt!.heardAt = performance.now();
    this.#watch();
  }

  #watch(): void {
    const attempt = this.#attempt!;
    const left = attempt.heardAt + this.#patienceMs(attempt) - performance.now();
    if (left > 0) return void (this.#timer = setTimeout(() => this.#watch(), left));
    if (attempt.socket) this.#servers.shunCurrent();
    if (!attempt.opened) this.#openMs = Math.min(2 * this.#openMs, defaultSilenceMs);
    this.#end({ code: closeCodes.timedOut, reason: "the server fell silent" });
  }

  #patienceMs({ socket, opened }: Attempt): number {
    const { silenceMs } = this.#options;
    if (!this.#servers.several || !socket) return silenceMs ?? defaultSilenceMs;
    return opened ? (silenceMs ?? clusterSilenceMs) : Math.min(this.#openMs, silenceMs ?? Infinity);
  }

  #end(cause: CloseReason): void {
    if (!this.#mayRetry(cause.code)) return this.close(cause);
    const atOnce = cause.code === closeCodes.schemaChanged || this.#servers.advance();
    this.#reopenAfter(atOnce ? 0 : this.#backOff(this.#countFailure(cause.code)));
    this.#events.interrupted(cause);
  }

  #move(address: string): void {
    const code = closeCodes.moved;
    const world = this.#servers.otherWorld(address);
    if (typeof world === "string") return this.close({ code, reason: world });
    // Only the world that the game gave has members that the client knows of.
    const isGiven = this.#given.some(({ href }) => href === world.href);
    this.#servers = new Servers(isGiven ? this.#given : [world], world);
    const doublings = this.#movesSinceFrame++ - quickMoves;
    this.#reopenAfter(doublings < 0 ? 0 : this.#backOff(doublings));
    const reason =
      doublings < 0
        ? `the player has moved to the world at ${world.host}`
        : "the worlds keep sending this player to each other";
    this.#events.moved({ code, reason });
  }

  #reopenAfter(ms: number): void {
    this.#drop(closeCodes.timedOut);
    this.#timer = setTimeout(() => void this.#open(), ms);
  }

  /** Returns how many times the back-off doubles. */
  #countFailure(code: number): number {
    const inCluster = this.#servers.several || code === closeCodes.notLeader;
    return Math.max(0, this.#failures++ - (inCluster ? quickRounds : 0));
  }

  #backOff(doublings: number): number {
    const { minMs = 250, maxMs = 5000 } = this.#options.backoff ?? {};
    const ceiling = Math.min(maxMs, minMs * 2 ** Math.min(doublings, 30));
    // The jitter spreads out the players that a restart has cut at the same moment.
    return (ceiling * (1 + Math.random())) / 2;
  }

  #mayRetry(code: number): boolean {
    if (code === closeCodes.tokenExpired) return typeof this.#credential === "function";
    const { tooSlow, timedOut, notLeader } = closeCodes;
    if (code >= 4000) return code === tooSlow || code === timedOut || code === notLeader;
    return ![1002, 1003, 1007, 1009].includes(code);
  }

  /** Only the code `left` ends the session, so it alone is worth a closing handshake. */
  #drop(code: number): void {
    clearTimeout(this.#timer);
    const socket = this.#attempt?.socket;
    this.#attempt = undefined;
    if (code === closeCodes.left) socket?.close(code);
    else if (socket?.terminate) socket.terminate();
    else socket?.close(code >= 4000 ? code : closeCodes.timedOut);
  }
}

const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
