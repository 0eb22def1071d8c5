export type Unsubscribe = () => void;

// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Callback = (...values: any[]) => unknown;

/** The game's callbacks by topic. One that throws is reported, and affects nothing else. */
export class Callbacks {
  readonly #topics = new Map<string, Set<{ callback: Callback }>>();
  #queued: (() => void)[] = [];
  #flushing = false;

  add(topic: string, callback: Callback): Unsubscribe {
    const entries = this.#topics.get(topic) ?? new Set();
    const entry = { callback };
    this.#topics.set(topic, entries.add(entry));
    return () => void entries.delete(entry);
  }

  /**
   * Notes a call for `flush`. A callback that is added in between misses it, which is right since
   * it is told of the state that it finds.
   */
  queue(topic: string, ...values: unknown[]): void {
    const entries = this.#topics.get(topic);
    for (const entry of entries ?? []) {
      this.#queued.push(() => entries?.has(entry) && this.call(entry.callback, ...values));
    }
  }

  /** What a callback causes is delivered after the calls that were already queued. */
  flush(): void {
    if (this.#flushing) return;
    this.#flushing = true;
    for (const call of this.#queued) call();
    this.#queued = [];
    this.#flushing = false;
  }

  call(callback: Callback, ...values: unknown[]): void {
    try {
      callback(...values);
    } catch (error) {
      this.report(error);
    }
  }

  report(error: unknown): void {
    const entries = this.#topics.get("error");
    if (!entries?.size) console.error(error);
    for (const { callback } of entries ?? []) {
      try {
        callback(error);
      } catch (another) {
        console.error(another);
      }
    }
  }
}
