// The night is a small dark picture that is stretched over the view, with a hole for each light.

import { Sprite, Texture } from "pixi.js";

import { newCanvas, Pen } from "../art/pen.js";
import { centerOf } from "../map.js";
import type { Session } from "../session.js";
import type { TileName, Vec2 } from "../types.js";
import type { View } from "./scene.js";

const radii: Partial<Record<TileName, number>> = {
  beacon: 7.5,
  torch: 4.5,
  turret: 2.5,
  gate: 3.5,
};
const [columns, rows] = [160, 100];

export class Lighting extends Sprite {
  private readonly pen = new Pen(newCanvas(columns, rows));
  private readonly fixedLights = new Map<string, { at: Vec2; radius: number }>();
  private lastUpdate = 0;

  constructor(private readonly session: Session) {
    super({ alpha: 0 });
    this.texture = Texture.from(this.pen.context.canvas);
    session.map.onEach((cell) => {
      const radius = radii[session.map.tileAt(cell)];
      if (radius) this.fixedLights.set(`${cell.x} ${cell.y}`, { at: centerOf(cell), radius });
      else this.fixedLights.delete(`${cell.x} ${cell.y}`);
    });
  }

  update(view: View, now: number): void {
    const siege = this.session.client.resource("Siege");
    const darkness = siege?.night ? 1 : Math.max(0, 1 - (siege?.seconds_left ?? 9) / 8);
    this.alpha += (darkness - this.alpha) * Math.min(1, (now - this.lastUpdate) / 800);
    this.lastUpdate = now;
    this.visible = this.alpha > 0.01;
    if (!this.visible) return;
    this.position.copyFrom(view);
    this.setSize(view.width, view.height);
    this.paint(view, now);
    this.texture.source.update();
  }

  private paint(view: View, now: number): void {
    const { pen, session } = this;
    const [across, down] = [columns / view.width, rows / view.height];
    pen.context.setTransform(across, 0, 0, down, -view.x * across, -view.y * down);
    const shine = (mode: GlobalCompositeOperation, strength: number, at: Vec2, radius: number) => {
      Object.assign(pen.context, { globalCompositeOperation: mode, globalAlpha: strength });
      pen.glow("255 170 60", at.x, at.y, radius * (1 + 0.02 * Math.sin(now / 130 + at.x * 7)));
    };

    Object.assign(pen.context, { globalCompositeOperation: "copy", globalAlpha: 0.68 });
    pen.box("#0a0e4a", view.x, view.y, view.width, view.height);
    for (const { at, radius } of this.fixedLights.values()) {
      shine("destination-out", 0.85, at, radius);
      shine("source-over", 0.16, at, radius * 0.7);
    }
    for (const character of session.client.all("Name").keys()) {
      const at = session.drawnAt(character, now);
      if (at) shine("destination-out", 0.6, at, 3.5);
    }
  }
}
