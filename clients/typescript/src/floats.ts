// A component's floats as a vector. Smoothing moves those, and leaves every other field as it is.

import type { Layout } from "./protocol/layout.js";

/** What to add to the floats of `from` to get those of `to`. One that is not finite counts as 0. */
export function difference(layout: Layout, from: unknown, to: unknown): number[] {
  const [start, end] = [layout.flatten(from), layout.flatten(to)] as [number[], number[]];
  return layout.floats.map((field) => {
    const step = end[field]! - start[field]!;
    return Number.isFinite(step) ? step : 0;
  });
}

export function shifted<T>(layout: Layout, value: T, by: readonly number[], scale: number): T {
  const fields = layout.flatten(value) as number[];
  layout.floats.forEach((field, index) => (fields[field]! += by[index]! * scale));
  return layout.assemble(fields) as T;
}
