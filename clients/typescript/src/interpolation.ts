import type { RenderClock } from "./clock.js";
import type { Change } from "./copy.js";
import { difference, shifted } from "./floats.js";
import type { Entity } from "./game.js";
import type { Layout } from "./protocol/layout.js";

export interface InterpolationOptions<T> {
  /** A change that is faster than this, in units a second, is shown as a jump. */
  maxSpeed?: number;
  /** Replaces the straight line between the floats of two values, as for an angle. */
  blend?: (from: T, to: T, fraction: number) => T;
}

/** One component of every entity, a little in the past, and moving smoothly between frames. */
export interface Interpolation<T> {
  /** `now` is a time from `performance.now()` or `requestAnimationFrame`. */
  get(entity: Entity, now?: number): T | undefined;
  stop(): void;
}

interface Sample<T> {
  /** The drawn tick at which the value is reached. */
  at: number;
  value: T;
  jump?: boolean;
}

interface Track<T> {
  samples: Sample<T>[];
  /** The tick of the frame that gave the last sample. */
  tick: number;
}

/** No change takes longer than this to play, however long the budget deferred it. */
const maxGlideSeconds = 2;

export class Interpolator<T> implements Interpolation<T> {
  readonly #tracks = new Map<Entity, Track<T>>();
  #layout: Layout | undefined;
  #epoch: number;

  constructor(
    readonly type: string,
    private readonly current: ReadonlyMap<Entity, T>,
    private readonly clock: RenderClock,
    private readonly options: InterpolationOptions<T>,
    readonly stop: () => void,
  ) {
    this.#epoch = clock.epoch;
  }

  get(entity: Entity, now: number = performance.now()): T | undefined {
    const track = this.#tracks.get(entity);
    const value = this.current.get(entity);
    if (!track || value === undefined) return value;
    return this.#valueAt(track.samples, this.clock.tickAt(now));
  }

  /** Takes a frame's changes, after the clock has observed it. */
  update(changes: readonly Change[], tick: number, layout: Layout | undefined, now: number): void {
    const continuous = this.#epoch === this.clock.epoch;
    this.#epoch = this.clock.epoch;
    this.#layout = layout;
    // After a jump, samples are on another time scale, and perhaps of another schema.
    if (!continuous) return this.#tracks.clear();
    const drawn = this.clock.tickAt(now);
    for (const { entity, type, before, value } of changes) {
      if (type !== this.type) continue;
      if (value === undefined) this.#tracks.delete(entity);
      else if (before === undefined) this.#start(entity, value as T, tick);
      else {
        const track = this.#tracks.get(entity) ?? this.#start(entity, before as T, -Infinity);
        this.#extend(track, value as T, tick, drawn);
      }
    }
  }

  #start(entity: Entity, value: T, tick: number): Track<T> {
    const track = { samples: [{ at: tick, value }], tick };
    this.#tracks.set(entity, track);
    return track;
  }

  #extend(track: Track<T>, value: T, tick: number, drawn: number): void {
    const { tickRate, restTick } = this.clock;
    const last = track.samples.at(-1)!;
    const startTick = Math.max(track.tick, restTick, tick - maxGlideSeconds * tickRate);
    const ticks = tick - startTick;

    // A change that comes late, as when the budget defers it, goes on from what is on the screen
    // and takes its true time. So that entity alone is drawn further in the past.
    if (last.at <= drawn || last.at > track.tick) {
      track.samples = [{ at: drawn, value: this.#valueAt(track.samples, drawn) }];
      if (last.jump) track.samples[0]!.value = last.value;
    }
    const { samples } = track;
    while (samples[1] && samples[1].at <= drawn) samples.shift();
    if (startTick > Math.max(last.at, drawn)) samples.push({ at: startTick, value: last.value });

    const distance = Math.hypot(...difference(this.#layout!, last.value, value));
    const jump = distance * tickRate > (this.options.maxSpeed ?? Infinity) * ticks;
    samples.push({ at: jump ? tick : Math.max(tick, drawn + ticks), value, jump });
    track.tick = tick;
  }

  #valueAt(samples: readonly Sample<T>[], tick: number): T {
    const next = samples.findIndex(({ at }) => at > tick);
    if (next < 0) return samples.at(-1)!.value;
    if (next === 0) return samples[0]!.value;
    const [from, to] = [samples[next - 1]!, samples[next]!];
    if (to.jump || from.value === to.value) return from.value;
    const fraction = (tick - from.at) / (to.at - from.at);
    if (this.options.blend) return this.options.blend(from.value, to.value, fraction);
    const layout = this.#layout!;
    return shifted(layout, from.value, difference(layout, from.value, to.value), fraction);
  }
}
