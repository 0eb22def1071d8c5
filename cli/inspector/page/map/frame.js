import { post } from "../api.js";

const markerBytes = 32;

/**
 * Decodes a map frame, which has one marker for each occupied cell of a grid. markers.hpp gives the
 * binary layout.
 */
export class Frame {
  /** @param {MapQuery} query @param {Grid} grid */
  static async fetch(query, grid) {
    return new Frame(await (await post("Map", { query, grid })).arrayBuffer(), query, grid);
  }

  /** @param {ArrayBuffer} buffer @param {MapQuery} query @param {Grid} grid */
  constructor(buffer, query, grid) {
    const start = 4 + new DataView(buffer).getUint32(0, true);
    /** @type {MapHeader} */
    this.header = JSON.parse(new TextDecoder().decode(buffer.slice(4, start)));
    this.query = query;
    this.grid = grid;
    this.markerCount = (buffer.byteLength - start) / markerBytes;
    this.ids = new BigUint64Array(buffer, start);
    this.doubles = new Float64Array(buffer, start);
    this.floats = new Float32Array(buffer, start);
    this.words = new Uint32Array(buffer, start);

    this.entitiesInGrid = 0;
    this.maxEntityCount = 1;
    for (let marker = 0; marker < this.markerCount; ++marker) {
      this.entitiesInGrid += this.entityCount(marker);
      this.maxEntityCount = Math.max(this.maxEntityCount, this.entityCount(marker));
    }
  }

  /** @param {number} marker */
  entity(marker) {
    return String(this.ids[marker * 4]);
  }

  /** @param {number} marker */
  value(marker) {
    return this.doubles[marker * 4 + 1];
  }

  /**
   * Returns the marker's column, including its fractional position within the cell.
   * @param {number} marker
   */
  column(marker) {
    return this.floats[marker * 8 + 4];
  }

  /** @param {number} marker */
  row(marker) {
    return this.floats[marker * 8 + 5];
  }

  /** @param {number} marker */
  entityCount(marker) {
    return this.words[marker * 8 + 6];
  }

  /**
   * Returns the marker nearest to a world position, if there is one within `radius`.
   * @param {number} x @param {number} y @param {number} radius
   */
  nearest(x, y, radius) {
    const { cell } = this.grid;
    const [column, row] = [(x - this.grid.x) / cell, (y - this.grid.y) / cell];
    let [best, bestSquared] = [-1, (radius / cell) ** 2];
    for (let marker = 0; marker < this.markerCount; ++marker) {
      const squared = (this.column(marker) - column) ** 2 + (this.row(marker) - row) ** 2;
      if (squared < bestSquared) [best, bestSquared] = [marker, squared];
    }
    return best < 0 ? undefined : best;
  }

  /** Returns an entity's world position, if the entity has a marker. @param {string} id */
  positionOf(id) {
    const [low, high] = [Number(BigInt(id) & 0xffffffffn), Number(BigInt(id) >> 32n)];
    const { x, y, cell } = this.grid;
    for (let marker = 0; marker < this.markerCount; ++marker) {
      if (this.words[marker * 8] !== low || this.words[marker * 8 + 1] !== high) continue;
      return [x + this.column(marker) * cell, y + this.row(marker) * cell];
    }
    return undefined;
  }
}
