/** The server allows a burst of 512. */
export const burst = 500;

/** What a message of this size counts as, against the server's rate. */
export const costOf = (bytes: number): number => Math.ceil(bytes / 256);

/**
 * Keeps inputs within the server's token bucket, however the network bunches them up. An input may
 * reach the server at any time before its verdict, so its cost starts to drain only then.
 */
export class Pacer {
  #perMs = 0;
  #inFlight = 0;
  #debt = 0;
  #drainedAt = 0;

  /** Starts a connection. Nothing that was in flight can still arrive. */
  restart(inputsPerSecond: number, now: number): void {
    this.land(this.#inFlight, now);
    // A little slower, since the two clocks may drift.
    this.#perMs = (0.99 * inputsPerSecond) / 1000;
  }

  /** Milliseconds until an input may go, or Infinity if it must wait for a verdict. */
  wait(cost: number, now: number): number {
    this.#drain(now);
    const excess = this.#debt + this.#inFlight + cost - burst;
    if (excess <= 0) return 0;
    return this.#inFlight + cost > burst ? Infinity : excess / this.#perMs;
  }

  launch(cost: number): void {
    this.#inFlight += cost;
  }

  land(cost: number, now: number): void {
    this.#drain(now);
    this.#inFlight -= cost;
    this.#debt += cost;
  }

  #drain(now: number): void {
    this.#debt = Math.max(0, this.#debt - (now - this.#drainedAt) * this.#perMs);
    this.#drainedAt = now;
  }
}
