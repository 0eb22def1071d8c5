// Short animations. Most follow from a change in the copy, and need no event.

import { Container, Sprite, Texture } from "pixi.js";

import { tileColors } from "../art/tiles.js";
import { centerOf, distance } from "../map.js";
import type { Session } from "../session.js";
import type { Struck, Vec2 } from "../types.js";
import { labelOf, spriteOf, textureOf } from "./sprites.js";

const slash = textureOf((pen) =>
  pen.fill("#fffbe8", (path) => {
    path.arc(0.5, 0.5, 0.48, -1.1, 1.1);
    path.arc(0.3, 0.5, 0.58, 0.8, -0.8, true);
  }),
);

interface Effect {
  start: number;
  milliseconds: number;
  /** Takes the share of its time that has passed. */
  animate: (done: number) => void;
}

export class Effects extends Container {
  private readonly running = new Map<Container, Effect>();

  constructor(private readonly session: Session) {
    super();
    const { client, map } = session;
    client.onEvent("Struck", (blow) => this.strike(blow));
    map.onChange((cell, before) => {
      const damaged = map.wearAt(cell) > 0 || map.tileAt(cell) === "grass";
      if (before && damaged) this.burst(centerOf(cell), tileColors[before]);
    });
    client.onLeave("Position", (_, { at }) => this.burst(at, "#c79bff"));
    client.onChange("Health", (entity, health, before) => {
      const [at, lost] = [session.drawnAt(entity), before.current - health.current];
      if (at && lost > 0)
        this.float(at, `-${lost}`, client.get(entity, "Name") ? "#ff7070" : "#fff");
    });
    client.onChange("Bag", (_, bag, before) => {
      for (const [item, count] of bag.items) {
        const gained = count - (before.items.get(item) ?? 0);
        if (gained > 0) this.float(session.here, `+${gained} ${item}`, "#c8ff9e");
      }
    });
  }

  update(now: number): void {
    for (const [shape, { start, milliseconds, animate }] of this.running) {
      const done = Math.max(0, now - start) / milliseconds;
      shape.alpha = 1 - done ** 3;
      animate(done);
      if (done < 1) continue;
      this.running.delete(shape);
      shape.destroy();
    }
  }

  private run(shape: Container, milliseconds: number, animate: Effect["animate"]): void {
    // A hidden tab draws no frames, so its effects would pile up.
    if (document.hidden) return shape.destroy();
    this.running.set(this.addChild(shape), { start: performance.now(), milliseconds, animate });
  }

  private strike({ striker, from, to }: Struck): void {
    const { client } = this.session;
    const angle = Math.atan2(to.y - from.y, to.x - from.x);
    if (client.get(striker, "Name")) {
      const arc = spriteOf(slash, 2.4);
      this.run(arc, 200, (done) => {
        arc.position.copyFrom(this.session.drawnAt(striker) ?? from);
        arc.rotation = angle + done - 0.5;
      });
    } else if (client.get(striker, "Monster")) {
      this.burst(to, "#ff7070");
    } else {
      const line = { x: from.x, y: from.y - 0.2, rotation: angle, width: distance(from, to) };
      const beam = new Sprite({ texture: Texture.WHITE, tint: "#9beaff", ...line });
      this.run(beam, 250, (done) => (beam.height = 0.1 - 0.08 * done));
    }
  }

  private burst(at: Vec2, tint: string): void {
    for (let i = 0; i < 7; i++) {
      const [x, y] = [Math.random() * 1.6 - 0.8, Math.random() * 1.4 - 1.2];
      const chip = Object.assign(spriteOf(Texture.WHITE, 0.12), { tint });
      this.run(chip, 400, (t) => chip.position.set(at.x + x * t, at.y + y * t + 0.7 * t * t));
    }
  }

  private float(at: Vec2, text: string, color: string): void {
    const label = labelOf(text, color, 28);
    const drift = Math.random() * 2 - 1;
    this.run(label, 1000, (done) => label.position.set(at.x + drift * done, at.y - 0.5 - done));
  }
}
