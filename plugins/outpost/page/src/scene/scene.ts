// Lets PixiJS run under a content security policy that forbids eval.
import "pixi.js/unsafe-eval";

import { Application, Container } from "pixi.js";

import { tileColors } from "../art/tiles.js";
import type { Controls } from "../controls.js";
import { beacon } from "../map.js";
import type { Session } from "../session.js";
import type { Vec2 } from "../types.js";
import { Actors } from "./actors.js";
import { Cursor } from "./cursor.js";
import { Effects } from "./effects.js";
import { GateArch } from "./gate.js";
import { Ground } from "./ground.js";
import { Lighting } from "./lighting.js";

/** The part of the world that is on the screen, in tiles. */
export interface View extends Vec2 {
  width: number;
  height: number;
}

export class Scene {
  private readonly world = new Container();

  private constructor(readonly app: Application) {
    app.stage.addChild(this.world);
    document.body.prepend(app.canvas);
  }

  static async create(): Promise<Scene> {
    const app = new Application();
    await app.init({
      resizeTo: window,
      background: tileColors.water,
      resolution: Math.min(devicePixelRatio, 2),
      autoDensity: true,
      // A few hundred sprites do not need WebGL, which is very slow where there is no GPU.
      preference: ["canvas"],
    });
    return new Scene(app);
  }

  get canvas(): HTMLCanvasElement {
    return this.app.canvas;
  }

  toWorld(onScreen: Vec2): Vec2 {
    return this.world.toLocal(onScreen);
  }

  show(session: Session, controls: Controls): void {
    const ground = new Ground(session.map);
    const gate = new GateArch(session);
    const cursor = new Cursor(session, controls);
    const actors = new Actors(session);
    const lighting = new Lighting(session);
    const effects = new Effects(session);
    this.world.addChild(ground, lighting, gate, cursor, actors, actors.labels, effects);

    // The view stays where it was while the character is in transit.
    let center = beacon;
    this.app.ticker.add(({ lastTime, elapsedMS }) => {
      const now = lastTime + elapsedMS;
      center = session.drawnAt(session.client.self, now) ?? center;
      const view = this.centerOn(center);
      ground.update(view);
      gate.update(now);
      cursor.update();
      actors.update(now);
      lighting.update(view, now);
      effects.update(now);
    });
  }

  /** A larger window shows the same area, which is within the range that the server sends. */
  private centerOn(center: Vec2): View {
    const { width, height } = this.app.screen;
    const zoom = Math.round(Math.max(32, Math.hypot(width, height) / 37));
    // Whole pixels keep seams from opening between chunks.
    const left = Math.round(center.x * zoom - width / 2);
    const top = Math.round(center.y * zoom - height / 2);
    this.world.scale = zoom;
    this.world.position.set(-left, -top);
    return { x: left / zoom, y: top / zoom, width: width / zoom, height: height / zoom };
  }
}
