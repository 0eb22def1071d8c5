import { Sprite } from "pixi.js";

import type { Controls } from "../controls.js";
import { centerOf, distance } from "../map.js";
import type { Session } from "../session.js";
import { textureOf } from "./sprites.js";

/** As in outpost.hpp. */
const reach = 3;

/** Marks the cell under the pointer, faintly if it is out of reach. */
export class Cursor extends Sprite {
  constructor(
    private readonly session: Session,
    private readonly controls: Controls,
  ) {
    const texture = textureOf((pen) => {
      for (const x of [0.04, 0.96]) {
        for (const y of [0.04, 0.96])
          pen.line("#fff", 0.06, x, 0.25 + y / 2, x, y, 0.25 + x / 2, y);
      }
    });
    super({ texture, width: 1, height: 1 });
  }

  update(): void {
    const cell = this.controls.target;
    this.position.copyFrom(cell);
    this.alpha = distance(centerOf(cell), this.session.here) <= reach ? 1 : 0.25;
  }
}
