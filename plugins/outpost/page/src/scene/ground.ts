// Each chunk is one sprite. A cell is painted when it is on the screen, and again if it changes.

import { Container, Sprite, Texture } from "pixi.js";

import { newCanvas, Pen } from "../art/pen.js";
import { paintCell } from "../art/tiles.js";
import { chunkSize, mapSize, type TileMap } from "../map.js";
import type { Cell } from "../types.js";
import type { View } from "./scene.js";

const tilePixels = 64;

interface ChunkCanvas {
  pen: Pen;
  texture: Texture;
}

export class Ground extends Container {
  private readonly painted = new Set<number>();
  private readonly canvases = new Map<string, ChunkCanvas>();

  constructor(private readonly map: TileMap) {
    super();

    // A tile's edges depend on its neighbours.
    map.onChange(({ x, y }) => {
      for (const offset of [0, -1, 1, -mapSize, mapSize]) {
        this.painted.delete(y * mapSize + x + offset);
      }
    });
  }

  update(view: View): void {
    const changed = new Set<ChunkCanvas>();
    const [right, bottom] = [view.x + view.width, view.y + view.height];
    for (let y = Math.max(0, Math.floor(view.y)); y < Math.min(mapSize, bottom); y++) {
      for (let x = Math.max(0, Math.floor(view.x)); x < Math.min(mapSize, right); x++) {
        if (!this.painted.has(y * mapSize + x)) changed.add(this.paint({ x, y }));
      }
    }
    for (const { texture } of changed) texture.source.update();
  }

  private paint(cell: Cell): ChunkCanvas {
    const [x, y] = [cell.x % chunkSize, cell.y % chunkSize];
    const canvas = this.canvasAt({ x: cell.x - x, y: cell.y - y });
    canvas.pen.context.setTransform(tilePixels, 0, 0, tilePixels, x * tilePixels, y * tilePixels);
    paintCell(canvas.pen, this.map, cell);
    this.painted.add(cell.y * mapSize + cell.x);
    return canvas;
  }

  private canvasAt(corner: Cell): ChunkCanvas {
    const key = `${corner.x} ${corner.y}`;
    if (!this.canvases.has(key)) {
      const context = newCanvas(chunkSize * tilePixels);
      const texture = Texture.from(context.canvas);
      this.addChild(new Sprite({ texture, ...corner, width: chunkSize, height: chunkSize }));
      this.canvases.set(key, { pen: new Pen(context), texture });
    }
    return this.canvases.get(key)!;
  }
}
