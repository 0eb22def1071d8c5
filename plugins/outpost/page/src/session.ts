// All that the page needs of the network: a copy of the world, and where to draw things.

import type { Client, Entity, Interpolation, Prediction } from "@orrery/client";

import { beacon, distance, TileMap } from "./map.js";
import { stepped, stepsPerSecond } from "./movement.js";
import type { Destination, Game, Position, Vec2 } from "./types.js";

export class Session {
  readonly map = new TileMap();
  private readonly others: Interpolation<Position>;
  private readonly own: Prediction<Destination>;

  /** Without `smoothing`, everything is drawn where the latest frame has it. */
  constructor(
    readonly client: Client<Game>,
    private readonly smoothing: boolean,
  ) {
    client.onEnter("Chunk", (_, chunk) => this.map.update(chunk));
    client.onChange("Chunk", (_, chunk) => this.map.update(chunk));
    client.onMove(() => this.map.clear());
    this.others = client.interpolate("Position", { maxSpeed: 20 });
    this.own = client.predict(
      "Destination",
      { Step: ({ at }, step) => ({ at: stepped(this.map, at, step) }) },
      { stepMs: 1000 / stepsPerSecond, maxCorrection: 3 },
    );
  }

  /** Where the player's character will be once the server has all of its steps. */
  get here(): Vec2 {
    return this.own.state?.at ?? beacon;
  }

  /** The character is in neither world while it goes through the gate. */
  get inTransit(): boolean {
    return !this.client.entities.has(this.client.self);
  }

  get canAct(): boolean {
    const { client } = this;
    return client.status === "connected" && !this.inTransit && !client.get(client.self, "Dead");
  }

  drawnAt(entity: Entity, now?: number): Vec2 | undefined {
    if (!this.smoothing) return this.client.get(entity, "Position")?.at;
    return (entity === this.client.self ? this.own.get(now) : this.others.get(entity, now))?.at;
  }

  count(item: string): number {
    return this.client.get(this.client.self, "Bag")?.items.get(item) ?? 0;
  }

  nameOf(entity: Entity): string {
    return this.client.get(entity, "Name")?.text ?? "somebody";
  }

  /** Returns the others within a radius who have the component, nearest first. */
  near(type: "Monster" | "Name", radius: number): { entity: Entity; at: Vec2 }[] {
    return [...this.client.all(type).keys()]
      .map((entity) => ({ entity, at: this.client.get(entity, "Position")!.at }))
      .filter(({ entity, at }) => entity !== this.client.self && distance(at, this.here) < radius)
      .sort((a, b) => distance(a.at, this.here) - distance(b.at, this.here));
  }
}
