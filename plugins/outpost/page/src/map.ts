// The tile map, as state.hpp and map.cpp have it.

import { type Cell, type Chunk, type TileName, tileNames, type Vec2 } from "./types.js";

export const chunkSize = 16;
export const mapChunks = 5;
export const mapSize = chunkSize * mapChunks;
export const beacon: Vec2 = { x: mapSize / 2 + 0.5, y: mapSize / 2 + 0.5 };
/** Where the gate is, if the world has one. */
export const gate: Vec2 = { x: beacon.x + 7, y: beacon.y };

export const isSolid = (tile: TileName): boolean =>
  !["grass", "bush", "torch", "door", "gate"].includes(tile);
export const canDig = (tile: TileName): boolean =>
  !["grass", "water", "beacon", "gate"].includes(tile);
export const buildable: readonly TileName[] = ["wall", "door", "torch", "turret"];

export const cellAt = ({ x, y }: Vec2): Cell => ({ x: Math.floor(x), y: Math.floor(y) });
export const centerOf = ({ x, y }: Cell): Vec2 => ({ x: x + 0.5, y: y + 0.5 });
export const distance = (a: Vec2, b: Vec2): number => Math.hypot(a.x - b.x, a.y - b.y);

/** Hears of a cell whose tile or wear has changed. `before` is missing when it first arrives. */
type Listener = (cell: Cell, before?: TileName) => void;

export class TileMap {
  private readonly tiles = new Array<TileName | undefined>(mapSize * mapSize);
  private readonly wear = new Uint8Array(mapSize * mapSize);
  private readonly listeners: Listener[] = [];

  tileAt({ x, y }: Cell): TileName {
    const inside = x >= 0 && y >= 0 && x < mapSize && y < mapSize;
    return (inside && this.tiles[y * mapSize + x]) || "water";
  }

  wearAt({ x, y }: Cell): number {
    return this.wear[y * mapSize + x] ?? 0;
  }

  onChange(listener: Listener): void {
    this.listeners.push(listener);
  }

  /** Is `onChange`, and first a call for every cell. */
  onEach(listener: Listener): void {
    this.tiles.forEach((_, index) =>
      listener({ x: index % mapSize, y: Math.floor(index / mapSize) }),
    );
    this.onChange(listener);
  }

  /** Makes way for another island, whose cells then arrive as for the first time. */
  clear(): void {
    this.tiles.fill(undefined);
  }

  update(chunk: Chunk): void {
    chunk.tiles.forEach((number, place) => {
      const tile = tileNames[number];
      const x = (chunk.number % mapChunks) * chunkSize + (place % chunkSize);
      const y = Math.floor(chunk.number / mapChunks) * chunkSize + Math.floor(place / chunkSize);
      const index = y * mapSize + x;
      const before = this.tiles[index];
      if (tile === before && chunk.wear[place] === this.wear[index]) return;
      this.tiles[index] = tile;
      this.wear[index] = chunk.wear[place] ?? 0;
      for (const listener of this.listeners) listener({ x, y }, before);
    });
  }
}
