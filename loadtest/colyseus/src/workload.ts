// The work of `orrery-load players`, which both ends of the Colyseus side follow.

export const held = 200;
export const framesPerSecond = 20;
export const inputsPerSecond = 10;
export const precision = 1 / 64;

/** The schema types that can carry a coordinate. Integers count steps of the precision. */
export const numberTypes = ["uint32", "float32", "number"] as const;
export type NumberType = (typeof numberTypes)[number];

/** Returns what the schema holds for a coordinate. */
export function encoded(coordinate: number, type: NumberType): number {
  return type === "float32" ? coordinate : Math.round(coordinate / precision);
}

/** The server's totals so far. */
export interface Sample {
  cpuSeconds: number;
  /** The part of that time which went to moving entities and finding the nearest. */
  gameCpuSeconds: number;
  bytesSent: number;
  inputs: number;
}

/** For each session, the encoded position of each entity that it should hold, by key. */
export type ExpectedCopies = Record<string, Record<string, number[]>>;
