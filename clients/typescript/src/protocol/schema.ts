import { Layout, type Field } from "./layout.js";

interface TypeJson {
  name: string;
  kind?: string;
  fields: Field[];
  reply?: Field[];
}

/** A component, a resource, a relation, an input or an event. */
export interface NamedType {
  readonly name: string;
  /** Its number on the wire. */
  readonly index: number;
  readonly layout: Layout;
  readonly reply?: Layout;
}

const named = (types: TypeJson[]): NamedType[] =>
  types.map(({ name, fields, reply }, index) => ({
    name,
    index,
    layout: Layout.of(fields),
    reply: reply && Layout.of(reply),
  }));

/** What a game shows to players and accepts from them, from the JSON in `Welcome`. */
export class Schema {
  readonly types: readonly NamedType[];
  readonly inputs: readonly NamedType[];
  readonly events: readonly NamedType[];

  constructor(readonly json: string) {
    const parsed = JSON.parse(json) as Record<"types" | "inputs" | "events", TypeJson[]>;
    this.types = named(parsed.types);
    this.inputs = named(parsed.inputs);
    this.events = named(parsed.events);
  }

  /** Throws a TypeError if the game does not accept the input. */
  input(name: string): NamedType {
    const input = this.inputs.find((type) => type.name === name);
    if (input) return input;
    const accepted = this.inputs.map((type) => type.name).join(", ") || "none";
    throw new TypeError(`the game does not accept the input ${name}; it accepts ${accepted}`);
  }
}
