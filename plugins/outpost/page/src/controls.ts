// Turns keys and the mouse into inputs.

import { report } from "./hud/notices.js";
import { buildable, canDig, cellAt } from "./map.js";
import { stepsPerSecond } from "./movement.js";
import type { Session } from "./session.js";
import type { Cell, Step, TileName, Vec2 } from "./types.js";

const stepMs = 1000 / stepsPerSecond;
/** A little more than the server's allowance needs. */
const swingMs = 345;

export class Controls {
  /** What a right click builds. */
  selected: TileName = "wall";
  /** Keys by their code, and the buttons "Mouse0" and "Mouse2". */
  private readonly held = new Set<string>();
  private pointer: Vec2 = { x: 0, y: 0 };
  private pressedOn: TileName = "grass";
  private nextStep = 0;
  private nextSwing = 0;

  constructor(
    private readonly session: Session,
    canvas: HTMLElement,
    private readonly toWorld: (onScreen: Vec2) => Vec2,
  ) {
    addEventListener("keydown", (event) => {
      const typing = event.target instanceof HTMLElement && event.target.matches("input, select");
      if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.code === "Space") event.preventDefault();
      if (!event.repeat) this.press(event.code);
    });
    addEventListener("keyup", ({ code }) => this.held.delete(code));
    addEventListener("blur", () => this.held.clear());
    addEventListener("pointermove", ({ x, y }) => (this.pointer = { x, y }));
    addEventListener("pointerup", ({ button }) => this.held.delete(`Mouse${button}`));
    canvas.addEventListener("pointerdown", ({ button }) => this.press(`Mouse${button}`));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    this.repeat();
  }

  get target(): Cell {
    return cellAt(this.toWorld(this.pointer));
  }

  private press(code: string): void {
    const { client, map } = this.session;
    this.held.add(code);
    this.pressedOn = code === "Mouse0" ? map.tileAt(this.target) : this.pressedOn;
    this.selected = buildable.find((_, i) => code === `Digit${i + 1}`) ?? this.selected;
    if (!this.session.canAct) return;
    if (code === "KeyQ") void report(client.send("Eat", { item: "berry" }));
    if (code === "KeyE" || code === "Mouse2") {
      void report(client.send("Build", { cell: this.target, item: this.selected }));
    }
    this.swing();
  }

  /** Runs once a step, whatever the screen's rate. It catches up on a short delay. */
  private repeat(): void {
    this.nextStep = Math.max(this.nextStep + stepMs, performance.now() - 4 * stepMs);
    setTimeout(() => this.repeat(), this.nextStep - performance.now());
    if (!this.session.canAct) return;
    const any = (...codes: string[]) => Number(codes.some((code) => this.held.has(code)));
    const x = any("KeyD", "ArrowRight") - any("KeyA", "ArrowLeft");
    const y = any("KeyS", "ArrowDown") - any("KeyW", "ArrowUp");
    if (x !== 0 || y !== 0) this.walk({ x, y });
    this.swing();
  }

  private walk(step: Step): void {
    const { client, map } = this.session;
    const inGate = () => map.tileAt(cellAt(this.session.here)) === "gate";
    const wasInGate = inGate();
    void client.send("Step", step);
    if (inGate() && !wasInGate) void report(client.send("Travel"));
  }

  private swing(): void {
    const { client, map, here } = this.session;
    const clicking = this.held.has("Mouse0");
    if (!(clicking || this.held.has("Space")) || performance.now() < this.nextSwing) return;
    this.nextSwing = performance.now() + swingMs;

    const [monster] = this.session.near("Monster", 2.5);
    const tile = map.tileAt(this.target);
    // A drag across the fort does not tear it down.
    const spared = buildable.includes(tile) && tile !== this.pressedOn;
    if (clicking && !monster && canDig(tile) && !spared) {
      void report(client.send("Dig", { cell: this.target }));
    } else {
      const aim = monster?.at ?? this.toWorld(this.pointer);
      void client.send("Attack", { direction: { x: aim.x - here.x, y: aim.y - here.y } });
    }
  }
}
