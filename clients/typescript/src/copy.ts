import type { Entity } from "./game.js";
import type { Frame, Values } from "./protocol/frames.js";

/**
 * One true difference that a frame made. `before` is undefined for what entered, and `value` for
 * what left. With no `type` it is about the entity itself, and a resource has the entity `0n`.
 */
export interface Change {
  readonly entity: Entity;
  readonly type?: string;
  readonly before?: unknown;
  readonly value?: unknown;
}

const nothing: Values = new Map();

/** What the player sees of the world. It outlasts connections to one world. */
export class Copy {
  readonly entities = new Set<Entity>();
  readonly #byEntity = new Map<Entity, Values>();
  readonly #byType = new Map<string, Map<Entity, unknown>>();
  /** What an earlier connection left, and this one has not sent yet. */
  #unconfirmed = new Set<Entity>();
  #patienceTicks = 0;
  #lastConfirmedTick: number | undefined;

  all(type: string): Map<Entity, unknown> {
    let values = this.#byType.get(type);
    if (!values) this.#byType.set(type, (values = new Map<Entity, unknown>()));
    return values;
  }

  /**
   * Starts a connection. What it does not send again leaves at its first complete frame. A budget
   * that is always spent gives no such frame, so that also happens once `patienceTicks` pass in
   * which nothing was confirmed.
   */
  reconnect(patienceTicks: number): void {
    this.#unconfirmed = new Set(this.#byEntity.keys());
    this.#patienceTicks = patienceTicks;
    this.#lastConfirmedTick = undefined;
  }

  clear(): Change[] {
    const changes: Change[] = [];
    for (const entity of this.#byEntity.keys()) this.#replace(entity, nothing, changes);
    this.#unconfirmed.clear();
    return changes;
  }

  get isConfirmed(): boolean {
    return this.#unconfirmed.size === 0;
  }

  /** Whether a value holds the id of an entity that only an earlier connection has sent. */
  namesUnconfirmed(value: unknown): boolean {
    if (typeof value === "bigint") return value !== 0n && this.#unconfirmed.has(value);
    if (this.isConfirmed || typeof value !== "object" || value === null) return false;
    const parts = value instanceof Map ? [...value] : Object.values(value);
    return parts.some((part) => this.namesUnconfirmed(part));
  }

  apply({ tick, complete, entities }: Frame): Change[] {
    const changes: Change[] = [];
    this.#lastConfirmedTick ??= tick;
    for (const [entity, values] of entities) {
      if (this.#unconfirmed.delete(entity)) this.#lastConfirmedTick = tick;
      this.#replace(entity, values, changes);
    }
    if (complete || tick - this.#lastConfirmedTick > this.#patienceTicks) {
      for (const entity of this.#unconfirmed) this.#replace(entity, nothing, changes);
      this.#unconfirmed.clear();
    }
    return changes;
  }

  #replace(entity: Entity, values: Values, changes: Change[]): void {
    const old = this.#byEntity.get(entity) ?? nothing;
    if (entity !== 0n && old.size === 0 && values.size > 0) {
      this.entities.add(entity);
      changes.push({ entity, value: true });
    }
    for (const [type, before] of old) {
      if (values.has(type)) continue;
      this.all(type).delete(entity);
      changes.push({ entity, type, before });
    }
    for (const [type, value] of values) {
      const before = old.get(type);
      if (before !== value) this.all(type).set(entity, value);
      if (!equal(before, value)) changes.push({ entity, type, before, value });
    }
    if (values.size > 0) return void this.#byEntity.set(entity, values);
    this.#byEntity.delete(entity);
    if (this.entities.delete(entity)) changes.push({ entity, before: true });
  }
}

function equal(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
  if (a instanceof Map) return equal([...a], [...(b as typeof a)]);
  if (Array.isArray(a) || a instanceof Uint8Array) {
    const other = b as unknown[];
    return a.length === other.length && a.every((item, index) => equal(item, other[index]));
  }
  const [left, right] = [a as Record<string, unknown>, b as Record<string, unknown>];
  const keys = Object.keys(left);
  return (
    keys.length === Object.keys(right).length && keys.every((key) => equal(left[key], right[key]))
  );
}
