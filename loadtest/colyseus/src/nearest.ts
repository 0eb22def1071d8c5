import { held } from "./workload.js";

/** Reorders `values` up to `count`, and returns the one that sorting would put at `rank`. */
function quickselect(values: Float64Array, count: number, rank: number): number {
  for (let low = 0, high = count - 1; low < high;) {
    const pivot = values[rank];
    let [i, j] = [low, high];
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (pivot < values[j]) j--;
      if (i > j) break;
      const swapped = values[i];
      values[i++] = values[j];
      values[j--] = swapped;
    }
    if (j < rank) low = i;
    if (rank < i) high = j;
  }
  return values[rank];
}

/**
 * Finds the entities nearest to one, as Orrery does in a small world: it tests every position against
 * a little more than the last frame's reach, and selects among the few that pass.
 */
export class NearestSearch {
  private readonly hits: Uint32Array;
  private readonly distances: Float64Array;
  private readonly scratch: Float64Array;
  /** By the entity at the centre, a squared distance. */
  private readonly guesses: Float64Array;

  constructor(private readonly positions: Float32Array) {
    const entities = positions.length / 3;
    this.hits = new Uint32Array(entities);
    this.distances = new Float64Array(entities);
    this.scratch = new Float64Array(entities);
    this.guesses = new Float64Array(entities).fill(Infinity);
  }

  /** Fills `nearest`, which has room for `held` entities. */
  find(center: number, nearest: Uint32Array): void {
    const { hits, distances, scratch } = this;
    let count = this.findWithin(center, this.guesses[center]);
    if (count < held) count = this.findWithin(center, Infinity);
    for (let i = 0; i < count; i++) scratch[i] = distances[i];
    const farthest = quickselect(scratch, count, held - 1);
    this.guesses[center] = 1.1 * farthest;
    for (let i = 0, kept = 0; kept < held; i++) {
      if (distances[i] <= farthest) nearest[kept++] = hits[i];
    }
  }

  private findWithin(center: number, squaredRadius: number): number {
    const { positions, hits, distances } = this;
    const x = positions[3 * center];
    const y = positions[3 * center + 1];
    const z = positions[3 * center + 2];
    let count = 0;
    for (let entity = 0; entity < hits.length; entity++) {
      const dx = positions[3 * entity] - x;
      const dy = positions[3 * entity + 1] - y;
      const dz = positions[3 * entity + 2] - z;
      const distance = dx * dx + dy * dy + dz * dz;
      hits[count] = entity;
      distances[count] = distance;
      count += +(distance <= squaredRadius);
    }
    return count;
  }
}
