import type { Entity } from "../game.js";
import { BitReader } from "./bits.js";
import { ProtocolError } from "./bytes.js";
import { FieldState } from "./field_state.js";
import type { NamedType, Schema } from "./schema.js";

/** All that an entity has, by the name of each type. */
export type Values = ReadonlyMap<string, unknown>;

export interface Frame {
  tick: number;
  /** Ticks since the server last looked for changes. */
  since: number;
  /** The last input that the game had been given by this tick. */
  applied: number;
  controlled: Entity;
  /** Whether all that the frame leaves out is unchanged. */
  complete: boolean;
  /** The entities in the frame. One that has left has no values. `0n` holds the resources. */
  entities: Map<Entity, Values>;
}

interface TypeState {
  readonly type: NamedType;
  readonly fields: FieldState[];
  /** Is undefined during the frame in which the slot gains the type. */
  value: unknown;
}

interface Slot {
  readonly entity: Entity;
  types: TypeState[];
}

/** Decodes the frames of one connection, each of which builds on the one before. */
export class FrameDecoder {
  readonly #schema: Schema;
  readonly #slots = new Map<number, Slot>();
  #tick = 0;
  #applied = 0;
  #controlled: Entity = 0n;

  constructor(schema: Schema) {
    this.#schema = schema;
  }

  decode(body: Uint8Array): Frame {
    const bits = new BitReader(body);
    const tick = (this.#tick += bits.uint());
    const since = bits.uint();
    const applied = (this.#applied += bits.uint());
    if (bits.bit()) this.#controlled = bits.entity();

    const entities = new Map<Entity, Values>();
    for (let count = bits.uint(); count > 0; count--) {
      const number = bits.uint();
      const slot = this.#slots.get(number);
      if (slot) entities.set(slot.entity, new Map());
      this.#slots.delete(number);
    }
    for (let number = -1; bits.bit();) {
      number += 1 + bits.sint();
      const slot = this.#readSlot(bits, number);
      entities.set(slot.entity, new Map(slot.types.map(({ type, value }) => [type.name, value])));
    }
    return { tick, since, applied, controlled: this.#controlled, complete: bits.bit(), entities };
  }

  #readSlot(bits: BitReader, number: number): Slot {
    if (number < 0) throw new ProtocolError("a frame has a slot with a negative number");
    let slot = this.#slots.get(number);
    if (!slot) {
      slot = { entity: number === 0 ? 0n : bits.entity(), types: [] };
      this.#slots.set(number, slot);
    }
    if (bits.bit()) {
      const had = slot.types;
      slot.types = this.#schema.types
        .filter(() => bits.bit())
        .map((type) => had.find((state) => state.type === type) ?? gain(type));
    }
    for (const state of slot.types) readType(bits, state);
    return slot;
  }
}

const gain = (type: NamedType): TypeState => ({
  type,
  fields: type.layout.fields.map((field) => new FieldState(field)),
  value: undefined,
});

function readType(bits: BitReader, state: TypeState): void {
  const gained = state.value === undefined;
  const changed = state.fields.length > 0 && bits.bit();
  if (!gained && !changed) return;
  for (const field of state.fields) {
    if (changed && bits.bit()) field.readChange(bits);
    if (gained) field.forgetStep();
  }
  state.value = state.type.layout.assemble(state.fields.map(({ value }) => value));
}
