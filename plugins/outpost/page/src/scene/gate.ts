import { Container, type Text } from "pixi.js";

import { arch, swirl } from "../art/gate.js";
import { gate } from "../map.js";
import type { Session } from "../session.js";
import { labelOf, spriteOf, textureOf } from "./sprites.js";

/** The gate, under the name of the world that it leads to. A world with no gate hides it. */
export class GateArch extends Container {
  private readonly swirl = spriteOf(textureOf(swirl), 1.05);
  private sign: Text | undefined;

  constructor({ client }: Session) {
    super({ x: gate.x, y: gate.y - 0.6, visible: false });
    this.swirl.y = 0.15;
    this.addChild(spriteOf(textureOf(arch), 2.4), this.swirl);
    client.onResource("Gate", (worlds) => {
      this.visible = Boolean(worlds?.to);
      this.sign?.destroy();
      this.sign = this.addChild(labelOf(`To ${worlds?.to}`, "#7fd4ff", 28));
      this.sign.y = -1.15;
    });
  }

  update(now: number): void {
    this.swirl.rotation = -now / 600;
  }
}
