// Characters and monsters get a figure when they enter the player's view, and lose it on leaving.

import type { Entity } from "@orrery/client";
import { Container, Sprite, type Text, Texture } from "pixi.js";

import { gravestone, monsters, settler } from "../art/figures.js";
import type { Pen } from "../art/pen.js";
import { gem } from "../art/tiles.js";
import { beacon, distance } from "../map.js";
import type { Session } from "../session.js";
import { type Health, Species, type Vec2 } from "../types.js";
import { labelOf, spriteOf, textureOf } from "./sprites.js";

const shadow = textureOf((pen) => pen.shadow(0.8, 0.3));
const crystal = textureOf((pen) => gem(pen, "#ffab2e", "#fff3b0", 0.5, 0.5, 0.5));
const grave = textureOf(gravestone);

class Figure extends Container {
  /** Is drawn above every figure. */
  readonly overhead = new Container();
  private readonly body: Sprite;
  private readonly living: Texture;
  private readonly bar = new Container({ x: -0.4, y: -0.92 });
  private readonly health = new Sprite({ texture: Texture.WHITE, height: 0.09 });
  private speech: Text | undefined;
  private facing = 1;
  private stride = 0;
  private lunge = { x: 0, y: 0, until: 0 };

  constructor(draw: (pen: Pen) => void, size: number) {
    super();
    this.living = textureOf(draw);
    this.body = spriteOf(this.living, size);
    this.addChild(spriteOf(shadow, size), this.body);
    const track = new Sprite({ texture: Texture.WHITE, width: 0.8, height: 0.09, tint: "#14121f" });
    this.overhead.addChild(this.bar).addChild(track, this.health);
    this.on("destroyed", () => {
      this.overhead.destroy({ children: true });
      this.living.destroy(true);
    });
  }

  strike(from: Vec2, to: Vec2): void {
    const length = distance(from, to) || 1;
    const until = performance.now() + 200;
    this.lunge = { x: (to.x - from.x) / length, y: (to.y - from.y) / length, until };
    this.facing = Math.sign(this.lunge.x) || this.facing;
  }

  say(text: string): void {
    this.speech?.destroy();
    const speech = (this.speech = this.overhead.addChild(labelOf(text, "#fff7d6", 27)));
    speech.y = -1.35;
    setTimeout(() => speech.destroyed || speech.destroy(), 6000);
  }

  update(at: Vec2, { current, max }: Health, now: number): void {
    const moved = distance(at, this);
    this.stride = moved > 0 ? this.stride + moved : 0;
    if (Math.abs(at.x - this.x) > 0.01) this.facing = Math.sign(at.x - this.x);
    this.position.copyFrom(at);
    this.overhead.position.copyFrom(at);
    this.zIndex = at.y;

    const lunge = Math.max(0, this.lunge.until - now) / 600;
    const hop = 0.09 * Math.abs(Math.sin(this.stride * 3.5));
    this.body.position.set(this.lunge.x * lunge, this.lunge.y * lunge - 0.15 - hop);
    this.body.scale.x = this.facing * this.body.scale.y;
    this.body.texture = current > 0 ? this.living : grave;
    this.bar.visible = current < max;
    this.health.width = (0.8 * current) / max;
    this.health.tint = current > max / 2 ? "#7be06b" : "#ff5d5d";
  }
}

export class Actors extends Container {
  readonly labels = new Container();
  private readonly figures = new Map<Entity, Figure>();
  private readonly crystal = this.addChild(spriteOf(crystal, 1.25));

  constructor(private readonly session: Session) {
    super({ sortableChildren: true });
    this.crystal.zIndex = beacon.y;
    const { client } = session;
    const addCharacter = (entity: Entity, { text }: { text: string }): void => {
      const figure = this.add(entity, new Figure((pen) => settler(pen, text), 1.2));
      const color = entity === client.self ? "#ffd257" : "#fff";
      figure.overhead.addChild(labelOf(text, color)).y = -0.9;
    };
    client.onEnter("Name", addCharacter);
    client.onChange("Name", addCharacter);
    client.onEnter("Monster", (entity, { species }) => {
      this.add(entity, new Figure(monsters[species], species === Species.brute ? 1.5 : 1.1));
    });
    client.onLeave((entity) => this.remove(entity));
    client.onEvent("Struck", ({ striker, from, to }) =>
      this.figures.get(striker)?.strike(from, to),
    );
    client.onEvent("Said", ({ speaker, text }) => this.figures.get(speaker)?.say(text));
  }

  update(now: number): void {
    this.crystal.position.set(beacon.x, beacon.y - 0.7 + 0.07 * Math.sin(now / 450));
    for (const [entity, figure] of this.figures) {
      const at = this.session.drawnAt(entity, now);
      const health = this.session.client.get(entity, "Health");
      if (at && health) figure.update(at, health, now);
    }
  }

  private add(entity: Entity, figure: Figure): Figure {
    this.remove(entity);
    this.figures.set(entity, figure);
    this.labels.addChild(figure.overhead);
    return this.addChild(figure);
  }

  private remove(entity: Entity): void {
    this.figures.get(entity)?.destroy({ children: true });
    this.figures.delete(entity);
  }
}
