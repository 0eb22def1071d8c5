import type { SocketClass } from "./socket.js";

export interface ConnectOptions {
  /** A JWT, or a function that gives a fresh one for each connection. Without it, play as a guest. */
  token?: string | (() => string | Promise<string>);
  /** 16 to 256 random characters. By default a browser stores one, and Node makes a new guest. */
  guestSecret?: string;
  /** How long `connect` keeps trying. The default is 10,000. */
  timeoutMs?: number;
  /**
   * A connection on which nothing arrives for this long is replaced. The default is 8,000, or 2,250
   * if there are several servers.
   */
  silenceMs?: number;
  /** The wait between attempts doubles from `minMs` to `maxMs`, by default 250 and 5,000. */
  backoff?: { minMs?: number; maxMs?: number };
  /** Another WebSocket class, such as one that trusts a private authority. */
  WebSocket?: SocketClass;
}
