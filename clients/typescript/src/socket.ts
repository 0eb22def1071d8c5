/** What the client needs of a WebSocket. Browsers and the package `ws` both give it. */
export interface Socket {
  binaryType: string;
  addEventListener(type: "open", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "error", listener: (event: object) => void): void;
  addEventListener(type: "close", listener: (event: CloseReason) => void): void;
  send(message: Uint8Array): void;
  close(code: number): void;
  terminate?(): void;
}

export type SocketClass = new (url: string, protocol: string) => Socket;

/** Why a connection ended: a WebSocket close code, and a sentence for the player. */
export interface CloseReason {
  readonly code: number;
  readonly reason: string;
}
