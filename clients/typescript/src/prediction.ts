import { difference, shifted } from "./floats.js";
import type { Input } from "./outbox.js";
import type { Layout } from "./protocol/layout.js";

/** For each input that changes the component, a pure function that does what the server will. */
export type Steps<T, Inputs> = { [Name in keyof Inputs]?: (state: T, input: Inputs[Name]) => T };

export interface PredictionOptions {
  /** Spreads each input's effect over this time. Give the time between inputs. The default is 0. */
  stepMs?: number;
  /** Spreads each of the server's corrections over this time. The default is 150. */
  correctionMs?: number;
  /** A correction that is larger than this is shown as a jump. */
  maxCorrection?: number;
}

/** One component of the player's own entity, as it will be once the server has every input. */
export interface Prediction<T> {
  /** The predicted state, for game logic. */
  readonly state: T | undefined;
  /** The state with its steps and corrections smoothed, for drawing. */
  get(now?: number): T | undefined;
  stop(): void;
}

/** A jump in the state that is hidden at `from`, and is shown in full `duration` later. */
interface Offset {
  floats: number[];
  from: number;
  duration: number;
}

export class Predictor<T> implements Prediction<T> {
  state: T | undefined;
  readonly #steps: Map<string, (state: T, input: unknown) => T>;
  /** The inputs that the server's state does not include. A verdict may come before its frame. */
  #inputs: Input[] = [];
  #offsets: Offset[] = [];
  #confirmed: T | undefined;
  #layout: Layout | undefined;

  constructor(
    readonly type: string,
    steps: object,
    private readonly options: PredictionOptions,
    private readonly report: (error: unknown) => void,
    readonly stop: () => void,
  ) {
    this.#steps = new Map(Object.entries(steps as Record<string, () => T>));
  }

  get(now: number = performance.now()): T | undefined {
    let shown = this.state;
    for (const { floats, from, duration } of this.#offsets) {
      const hidden = Math.min(1, 1 - (now - from) / duration);
      if (hidden > 0) shown = shifted(this.#layout!, shown, floats, hidden);
    }
    return shown;
  }

  add(input: Input, now: number): void {
    if (input.verdict || input.leftBehind || !this.#steps.has(input.type.name)) return;
    this.#inputs.push(input);
    if (this.state === undefined) return;
    this.#moveTo(this.#step(this.state, input), now, this.options.stepMs ?? 0, Infinity);
  }

  /** Starts a connection, whose first frame includes all that is settled. Its numbers may differ. */
  reconnect(): void {
    for (const input of this.#inputs) if (input.verdict) input.sequence = 0;
  }

  /** Starts afresh in another world. */
  clear(): void {
    this.#inputs = [];
    this.#confirmed = undefined;
    this.forget();
  }

  /** Takes the server's state, which includes the inputs up to `applied`. */
  confirm(state: T | undefined, applied: number, layout: Layout | undefined, now: number): void {
    this.#inputs = this.#inputs.filter(({ sequence = Infinity }) => sequence > applied);
    this.#confirmed = state;
    if (layout !== this.#layout) this.forget();
    this.#layout = layout;
    this.replay(now);
  }

  /** Drops what is shown, so that the next state is not smoothed from it. */
  forget(): void {
    this.state = undefined;
    this.#offsets = [];
  }

  /** Predicts again, without the inputs that turned out not to apply. */
  replay(now: number): void {
    this.#inputs = this.#inputs.filter(({ verdict }) => !verdict || verdict.outcome === "accepted");
    let state = this.#confirmed;
    if (state === undefined) return this.forget();
    for (const input of this.#inputs) state = this.#step(state, input);
    const { correctionMs = 150, maxCorrection = Infinity } = this.options;
    this.#moveTo(state, now, correctionMs, maxCorrection);
  }

  #step(state: T, { type, value }: Input): T {
    try {
      const next = this.#steps.get(type.name)!(state, value);
      if (next === undefined) throw new TypeError(`the step for ${type.name} returned no state`);
      // This throws if an array has the wrong length.
      this.#layout?.flatten(next);
      return next;
    } catch (error) {
      this.report(error);
      return state;
    }
  }

  #moveTo(state: T, now: number, duration: number, maxDistance: number): void {
    const floats = this.state === undefined ? [] : difference(this.#layout!, state, this.state);
    const distance = Math.hypot(...floats);
    this.state = state;
    this.#offsets = this.#offsets.filter((offset) => now < offset.from + offset.duration);
    if (distance > maxDistance) this.#offsets = [];
    else if (distance > 0 && duration > 0) this.#offsets.push({ floats, from: now, duration });
  }
}
