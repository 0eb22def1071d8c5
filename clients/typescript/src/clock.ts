import type { Frame } from "./protocol/frames.js";

/** How many frames' arrival times the delay is chosen from. */
const historyLength = 60;
/** The most jitter that is worth hiding at the price of delay. */
const maxJitterMs = 200;
const marginMs = 10;
/** A frame that is this much earlier or later than expected means a pause, a stall or a restart. */
const jumpMs = 600;
/** The offset closes on its target with this time constant, so the shown speed barely changes. */
const easingMs = 1000;

/**
 * Says which tick to draw. That is far enough behind the server for the next frame to have come,
 * going by when recent frames arrived.
 */
export class RenderClock {
  tickRate = 60;
  /** Rises each time that the clock jumps. */
  epoch = 0;
  /** What the latest frame changed is known to have been unchanged until this tick. */
  restTick = 0;
  #frameMs = 0;
  #wasComplete = false;
  /** Each frame's local time of arrival, less the simulated time of its tick. */
  #lags: number[] = [];
  /** The local time less the simulated time that is drawn: as it was at `#setAt`, and its goal. */
  #offset = 0;
  #target = 0;
  #setAt = 0;

  /** Starts a connection, whose ticks may have nothing to do with those before. */
  restart(tickRate: number, ticksPerFrame: number): void {
    this.tickRate = tickRate;
    this.#frameMs = (1000 * ticksPerFrame) / tickRate;
    this.#wasComplete = false;
    this.#lags = [];
  }

  observe(frame: Pick<Frame, "tick" | "since" | "complete">, now: number): void {
    const lag = now - (1000 * frame.tick) / this.tickRate;
    const last = this.#lags.at(-1);
    const offset = this.#offsetAt(now);
    const jumped = last === undefined || Math.abs(lag + this.#frameMs - offset) > jumpMs;
    this.#lags = jumped ? [lag] : [...this.#lags.slice(1 - historyLength), lag];

    const sorted = [...this.#lags].sort((a, b) => a - b);
    const late = sorted[Math.floor(0.95 * sorted.length)]!;
    this.#target = Math.min(late, sorted[0]! + maxJitterMs) + this.#frameMs + marginMs;
    this.#offset = jumped ? this.#target : offset;
    this.#setAt = now;
    if (jumped) this.epoch++;

    if (this.#wasComplete || jumped) this.restTick = frame.tick - frame.since;
    this.#wasComplete = frame.complete;
  }

  /** The tick to draw, with a fraction. */
  tickAt(now: number): number {
    return ((now - this.#offsetAt(now)) * this.tickRate) / 1000;
  }

  #offsetAt(now: number): number {
    const left = Math.exp(-Math.max(0, now - this.#setAt) / easingMs);
    return this.#target + (this.#offset - this.#target) * left;
  }
}
