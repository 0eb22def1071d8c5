/** What one server did under its load. */
export interface Figures {
  players: number;
  /** The server's CPU time over wall time. */
  cores: number;
  /** Counted at the clients. */
  updatesPerSecond: number;
  /** All that the server sent, with WebSocket's framing. */
  bytesPerUpdate: number;
}
