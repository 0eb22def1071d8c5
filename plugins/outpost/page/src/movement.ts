// The rule of movement.cpp, for prediction. tests/outpost/walks.txt holds the two together.

import { cellAt, isSolid, type TileMap } from "./map.js";
import type { Step, Vec2 } from "./types.js";

export const stepsPerSecond = 30;
const straightStride = 10 / 64;
const diagonalStride = 7 / 64;
const halfWidth = 20 / 64;

const moved = (at: Vec2, way: Vec2, length: number): Vec2 => ({
  x: at.x + way.x * length,
  y: at.y + way.y * length,
});

export function stepped(map: Pick<TileMap, "tileAt">, at: Vec2, step: Step): Vec2 {
  const diagonal = step.x !== 0 && step.y !== 0;
  const stride = diagonal ? diagonalStride : straightStride;
  const blocked = (point: Vec2): boolean => {
    const [cell, own] = [cellAt(point), cellAt(at)];
    return (cell.x !== own.x || cell.y !== own.y) && isSolid(map.tileAt(cell));
  };
  for (const ahead of [
    { x: step.x, y: 0 },
    { x: 0, y: step.y },
  ]) {
    const aside = { x: ahead.y, y: ahead.x };
    const front = moved(at, ahead, stride + halfWidth);
    const one = blocked(moved(front, aside, halfWidth));
    const other = blocked(moved(front, aside, -halfWidth));
    if (!one && !other) at = moved(at, ahead, stride);
    else if (one !== other && !diagonal) at = moved(at, aside, one ? -stride : stride);
  }
  return at;
}
