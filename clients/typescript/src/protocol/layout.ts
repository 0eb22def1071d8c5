import type { NumberType } from "./numbers.js";

export interface EnumType {
  enum: string;
  type: NumberType;
  kind: "closed" | "flags" | "open";
  members: { name: string; value: string }[];
}

export type FieldType =
  | NumberType
  | "bool"
  | "string"
  | "bytes"
  | EnumType
  | { array: FieldType; length: number }
  | { list: FieldType }
  | { optional: FieldType }
  | { map: FieldType; key: FieldType }
  | { struct: Field[] };

export interface Field {
  name: string;
  type: FieldType;
  precision?: number;
  /** Packed, in hex. Only the fields of inputs have one. */
  default?: string;
}

/** A field's index, or the members or elements that share a prefix of their paths. */
type PathNode = number | PathBranch;
interface PathBranch {
  isArray: boolean;
  children: Map<string, PathNode>;
}

/** Converts between a type's flat fields, named by paths such as `at.x`, and its nested object. */
export class Layout {
  static readonly #known = new WeakMap<Field[], Layout>();

  /** The indices of the floats, which are what interpolation blends. */
  readonly floats: readonly number[];
  readonly #root: PathNode;

  static of(fields: Field[]): Layout {
    let layout = Layout.#known.get(fields);
    if (!layout) Layout.#known.set(fields, (layout = new Layout(fields)));
    return layout;
  }

  private constructor(readonly fields: readonly Field[]) {
    this.floats = fields.flatMap(({ type }, index) =>
      type === "f32" || type === "f64" ? [index] : [],
    );
    // A relation's value is its one field, which has no name.
    this.#root = fields[0]?.name === "" ? 0 : pathTree(fields);
  }

  assemble(values: readonly unknown[]): unknown {
    return assemble(this.#root, values);
  }

  /** A field that the value lacks is undefined. An array of another length throws. */
  flatten(value: unknown, path = "the value"): unknown[] {
    const values = new Array<unknown>(this.fields.length);
    flatten(this.#root, value, values, path);
    return values;
  }

  /** The path of some member of the value that is no field. */
  strayMember(value: unknown): string | undefined {
    return strayMember(this.#root, value);
  }
}

function strayMember(node: PathNode, value: unknown): string | undefined {
  if (typeof node === "number") return undefined;
  for (const [key, member] of Object.entries(value ?? {})) {
    const child = node.children.get(key);
    if (child === undefined) return key;
    const within = strayMember(child, member);
    if (within !== undefined) return `${key}.${within}`;
  }
  return undefined;
}

function pathTree(fields: readonly Field[]): PathBranch {
  const root: PathBranch = { isArray: false, children: new Map() };
  fields.forEach(({ name }, index) => {
    const steps = name.split(".");
    let branch = root;
    steps.forEach((step, depth) => {
      const next = steps[depth + 1];
      if (next === undefined) return void branch.children.set(step, index);
      if (!branch.children.has(step)) {
        branch.children.set(step, { isArray: /^\d+$/.test(next), children: new Map() });
      }
      branch = branch.children.get(step) as PathBranch;
    });
  });
  return root;
}

function assemble(node: PathNode, values: readonly unknown[]): unknown {
  if (typeof node === "number") return values[node];
  const object = (node.isArray ? [] : {}) as Record<string, unknown>;
  for (const [key, child] of node.children) {
    const value = assemble(child, values);
    // Assigning to this one name would replace the object's prototype.
    if (key !== "__proto__") object[key] = value;
    else Object.defineProperty(object, key, { value, enumerable: true, writable: true });
  }
  return object;
}

function flatten(node: PathNode, value: unknown, values: unknown[], path: string): void {
  if (typeof node === "number") return void (values[node] = value);
  if (value === undefined) return;
  const { isArray, children } = node;
  if (isArray && (value as unknown[] | null)?.length !== children.size) {
    throw new TypeError(`${path} must be an array of ${children.size}`);
  }
  if (typeof value !== "object" || value === null) throw new TypeError(`${path} must be an object`);
  for (const [key, child] of children) {
    const member = (value as Record<string, unknown>)[key];
    flatten(child, member, values, typeof child === "number" ? path : `${path}.${key}`);
  }
}
