import { Callbacks, type Callback, type Unsubscribe } from "./callbacks.js";
import { Copy, type Change } from "./copy.js";
import type { ComponentName, Entity, EventName, GameTypes, ResourceName } from "./game.js";

/**
 * The reading side of a client: the copy of the world, and callbacks for its changes. Those run once
 * a whole frame is in the copy. A value is never changed in place, so it may be kept and compared.
 */
export class WorldView<G extends GameTypes> {
  /** @internal */
  protected readonly copy = new Copy();
  /** @internal */
  protected readonly callbacks = new Callbacks();
  #self: Entity = 0n;
  #tick = 0;

  /** The entity that the player controls, or `0n`. */
  get self(): Entity {
    return this.#self;
  }

  /** The tick of the latest frame. */
  get tick(): number {
    return this.#tick;
  }

  get entities(): ReadonlySet<Entity> {
    return this.copy.entities;
  }

  get<Name extends ComponentName<G>>(
    entity: Entity,
    type: Name,
  ): G["components"][Name] | undefined {
    return this.all(type).get(entity);
  }

  /** Every entity that has the component. The map stays up to date. */
  all<Name extends ComponentName<G>>(type: Name): ReadonlyMap<Entity, G["components"][Name]> {
    return this.copy.all(type) as Map<Entity, G["components"][Name]>;
  }

  resource<Name extends ResourceName<G>>(type: Name): G["resources"][Name] | undefined {
    return this.copy.all(type).get(0n) as G["resources"][Name] | undefined;
  }

  /** Calls back for each entity in view, now and later, or for each that has the component. */
  onEnter(callback: (entity: Entity) => void): Unsubscribe;
  onEnter<Name extends ComponentName<G>>(
    type: Name,
    callback: (entity: Entity, value: G["components"][Name]) => void,
  ): Unsubscribe;
  onEnter(first: string | Callback, second?: Callback): Unsubscribe {
    if (typeof first !== "string") {
      for (const entity of this.entities) this.callbacks.call(first, entity);
      return this.callbacks.add("enter", first);
    }
    for (const entry of this.copy.all(first)) this.callbacks.call(second!, ...entry);
    return this.callbacks.add(`enter ${first}`, second!);
  }

  onChange<Name extends ComponentName<G>>(
    type: Name,
    callback: (entity: Entity, value: G["components"][Name], before: G["components"][Name]) => void,
  ): Unsubscribe {
    return this.callbacks.add(`change ${type}`, callback);
  }

  /** Calls back when an entity, or its component, is gone or is no longer seen. */
  onLeave(callback: (entity: Entity) => void): Unsubscribe;
  onLeave<Name extends ComponentName<G>>(
    type: Name,
    callback: (entity: Entity, last: G["components"][Name]) => void,
  ): Unsubscribe;
  onLeave(first: string | Callback, second?: Callback): Unsubscribe {
    if (typeof first !== "string") return this.callbacks.add("leave", first);
    return this.callbacks.add(`leave ${first}`, second!);
  }

  /** Calls back with the resource now, if it is seen, and at each change. A hidden one is undefined. */
  onResource<Name extends ResourceName<G>>(
    type: Name,
    callback: (
      value: G["resources"][Name] | undefined,
      before: G["resources"][Name] | undefined,
    ) => void,
  ): Unsubscribe {
    const value = this.resource(type);
    if (value !== undefined) this.callbacks.call(callback, value, undefined);
    return this.callbacks.add(`resource ${type}`, callback);
  }

  onEvent<Name extends EventName<G>>(
    type: Name,
    callback: (event: G["events"][Name], tick: number) => void,
  ): Unsubscribe {
    return this.callbacks.add(`event ${type}`, callback);
  }

  /** Calls back with the player's own entity, now and whenever it is given another. */
  onSelf(callback: (self: Entity) => void): Unsubscribe {
    this.callbacks.call(callback, this.self);
    return this.callbacks.add("self", callback);
  }

  /** Calls back after each frame's other callbacks. */
  onFrame(callback: (tick: number) => void): Unsubscribe {
    return this.callbacks.add("frame", callback);
  }

  /** Takes what the game's callbacks throw, which otherwise goes to the console. */
  onError(callback: (error: unknown) => void): Unsubscribe {
    return this.callbacks.add("error", callback);
  }

  /** @internal Takes on a frame that is in the copy, and queues its callbacks. */
  protected announce(changes: readonly Change[], tick: number, self: Entity): void {
    this.#tick = tick;
    this.#queueChanges(changes, self);
    this.callbacks.queue("frame", tick);
  }

  /** @internal Empties the copy, and queues the callbacks for all that was in it. */
  protected clear(): void {
    this.#queueChanges(this.copy.clear(), 0n);
  }

  #queueChanges(changes: readonly Change[], self: Entity): void {
    const { callbacks } = this;
    if (self !== this.#self) callbacks.queue("self", self);
    this.#self = self;
    for (const { entity, type, before, value } of changes) {
      if (type === undefined) callbacks.queue(value ? "enter" : "leave", entity);
      else if (entity === 0n) callbacks.queue(`resource ${type}`, value, before);
      else if (before === undefined) callbacks.queue(`enter ${type}`, entity, value);
      else if (value === undefined) callbacks.queue(`leave ${type}`, entity, before);
      else callbacks.queue(`change ${type}`, entity, value, before);
    }
  }
}
