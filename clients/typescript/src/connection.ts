import { defaultGuestSecret, defaultSocketClass } from "#platform";

import type { ConnectOptions } from "./options.js";
import { ProtocolError } from "./protocol/bytes.js";
import { decodeMessage, encodeHello, subprotocol } from "./protocol/records.js";
import type { Hello, ServerRecord } from "./protocol/records.js";
import type { CloseReason, Socket } from "./socket.js";

export const closeCodes = {
  left: 1000,
  cut: 1006,
  schemaChanged: 1012,
  malformed: 4000,
  tokenExpired: 4002,
  tooSlow: 4007,
  timedOut: 4008,
} as const;

/** A connection that lasts this long resets the back-off. */
const steadyMs = 5000;

export interface ConnectionEvents {
  resumption(): Pick<Hello, "stream" | "acknowledged">;
  /** A throw from here ends the connection for good. */
  record(record: ServerRecord): void;
  /** Another attempt follows. */
  interrupted(cause: CloseReason): void;
  closed(cause: CloseReason): void;
}

/** Keeps a WebSocket to the server, and replaces it for as long as the close codes allow. */
export class Connection {
  readonly #url: URL;
  readonly #options: ConnectOptions;
  readonly #events: ConnectionEvents;
  readonly #credential: NonNullable<ConnectOptions["token"]>;
  /** What belongs to any other attempt is ignored. */
  #attempt: { socket?: Socket; startedAt: number; heardAt: number } | undefined;
  /** The watchdog during an attempt, and the back-off between two. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  #failures = 0;
  #closed = false;

  constructor(url: URL, options: ConnectOptions, events: ConnectionEvents) {
    this.#url = url;
    this.#options = options;
    this.#events = events;
    this.#credential = options.token ?? options.guestSecret ?? defaultGuestSecret(url);
    void this.#open();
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
    const attempt = (this.#attempt = { startedAt: now, heardAt: now });
    this.#watch();
    try {
      const credential = await this.#freshCredential();
      if (this.#attempt === attempt) this.#attempt.socket = this.#dial(credential);
    } catch (error) {
      if (this.#attempt === attempt) this.#end({ code: closeCodes.cut, reason: messageOf(error) });
    }
  }

  async #freshCredential(): Promise<string> {
    return typeof this.#credential === "string" ? this.#credential : await this.#credential();
  }

  #dial(credential: string): Socket {
    const socketClass = this.#options.WebSocket ?? defaultSocketClass();
    const socket = new socketClass(this.#url.href, subprotocol);
    const current = (): boolean => this.#attempt?.socket === socket;
    const guest = this.#options.token === undefined;
    let failure = "the connection was cut or refused";
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => {
      if (current()) socket.send(encodeHello({ guest, credential, ...this.#events.resumption() }));
    });
    socket.addEventListener("message", ({ data }) => current() && this.#receive(data));
    socket.addEventListener("error", (event) => {
      // Browsers keep the cause from the page.
      if ("message" in event && event.message) failure = event.message as string;
    });
    socket.addEventListener("close", ({ code, reason }) => {
      if (current()) this.#end({ code, reason: reason || failure });
    });
    return socket;
  }

  #receive(data: unknown): void {
    const attempt = this.#attempt!;
    attempt.heardAt = performance.now();
    if (attempt.heardAt - attempt.startedAt > steadyMs) this.#failures = 0;
    try {
      if (typeof data === "string") throw new ProtocolError("a message is text");
      for (const record of decodeMessage(new Uint8Array(data as ArrayBuffer))) {
        if (this.#attempt === attempt) this.#events.record(record);
      }
    } catch (error) {
      const reason = `the server broke the protocol: ${messageOf(error)}`;
      this.close({ code: closeCodes.malformed, reason });
    }
  }

  #watch(): void {
    const { silenceMs = 8000 } = this.#options;
    const left = this.#attempt!.heardAt + silenceMs - performance.now();
    if (left > 0) this.#timer = setTimeout(() => this.#watch(), left);
    else this.#end({ code: closeCodes.timedOut, reason: "the server fell silent" });
  }

  #end(cause: CloseReason): void {
    if (!this.#mayRetry(cause.code)) return this.close(cause);
    this.#drop(closeCodes.timedOut);
    const { minMs = 250, maxMs = 5000 } = this.#options.backoff ?? {};
    const ceiling = Math.min(maxMs, minMs * 2 ** Math.min(this.#failures++, 30));
    // The jitter spreads out the players that a restart has cut at the same moment.
    const wait = cause.code === closeCodes.schemaChanged ? 0 : (ceiling * (1 + Math.random())) / 2;
    this.#timer = setTimeout(() => void this.#open(), wait);
    this.#events.interrupted(cause);
  }

  #mayRetry(code: number): boolean {
    if (code === closeCodes.tokenExpired) return typeof this.#credential === "function";
    if (code >= 4000) return code === closeCodes.tooSlow || code === closeCodes.timedOut;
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
