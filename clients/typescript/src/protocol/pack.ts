import { ByteWriter, encodeText } from "./bytes.js";
import { Layout, type EnumType, type FieldType } from "./layout.js";
import { numberFormats, type NumberType } from "./numbers.js";

/**
 * Encodes an input. It throws a TypeError, which names the field from `path` on, for any value
 * that the server would close the connection for.
 */
export function pack(layout: Layout, value: unknown, path: string): Uint8Array {
  const writer = new ByteWriter();
  writeFields(writer, layout, value, path);
  return writer.finish();
}

function mismatch(path: string, expected: string, value: unknown): never {
  let actual = `of the type ${typeof value}`;
  if (value === undefined) actual = "missing";
  else if (value === null) actual = "null";
  else if (typeof value === "number" || typeof value === "bigint") actual = String(value);
  else if (Array.isArray(value)) actual = `an array of ${value.length}`;
  throw new TypeError(`${path} must be ${expected}, but is ${actual}`);
}

function writeFields(writer: ByteWriter, layout: Layout, value: unknown, path: string): void {
  const values = layout.flatten(value, path);
  layout.fields.forEach(({ name, type, default: fallback }, index) => {
    if (values[index] !== undefined || fallback === undefined) {
      return write(writer, type, values[index], `${path}.${name}`);
    }
    // A game may add a field or remove one, but one of each looks like a slip of the caller's.
    const stray = layout.strayMember(value);
    if (stray !== undefined) {
      throw new TypeError(`${path}.${name} is missing, and ${path}.${stray} is no field`);
    }
    for (const byte of fallback.match(/../g) ?? []) writer.u8(parseInt(byte, 16));
  });
}

function write(writer: ByteWriter, type: FieldType, value: unknown, path: string): void {
  if (type === "bool") {
    if (typeof value !== "boolean") mismatch(path, "a boolean", value);
    writer.u8(Number(value));
  } else if (type === "string") {
    if (typeof value !== "string") mismatch(path, "a string", value);
    write(writer, "bytes", encodeText(value), path);
  } else if (type === "bytes") {
    if (!(value instanceof Uint8Array)) mismatch(path, "a Uint8Array", value);
    writer.u32(value.length).raw(value);
  } else if (typeof type === "string") {
    writeNumber(writer, type, value, path);
  } else if ("enum" in type) {
    const expected = `a value of ${type.enum}`;
    if (typeof value === "string") mismatch(path, `${expected}, as its number`, value);
    const number = BigInt(writeNumber(writer, type.type, value, path));
    if (!allows(type, number)) mismatch(path, expected, value);
  } else if ("optional" in type) {
    const present = value !== null && value !== undefined;
    writer.u8(Number(present));
    if (present) write(writer, type.optional, value, path);
  } else if ("array" in type) {
    if (!Array.isArray(value) || value.length !== type.length) {
      mismatch(path, `an array of ${type.length}`, value);
    }
    writeElements(writer, type.array, value, path);
  } else if ("list" in type) {
    if (!Array.isArray(value)) mismatch(path, "an array", value);
    writeElements(writer.u32(value.length), type.list, value, path);
  } else if ("map" in type) {
    if (!(value instanceof Map)) mismatch(path, "a Map", value);
    writeMap(writer, type.key, type.map, value, path);
  } else {
    if (type.struct.length === 0) writer.u8(0);
    writeFields(writer, Layout.of(type.struct), value, path);
  }
}

function writeNumber(
  writer: ByteWriter,
  type: NumberType,
  value: unknown,
  path: string,
): number | bigint {
  const format = numberFormats[type];
  const number = value as number | bigint;
  if (format.range) {
    const [least, greatest] = format.range;
    const whole = typeof value === "bigint" || Number.isSafeInteger(value);
    if (!whole || number < least || number > greatest) {
      mismatch(path, `an integer from ${least} to ${greatest}`, value);
    }
  } else if (typeof value !== "number" || !isFinite(type === "f32" ? Math.fround(value) : value)) {
    mismatch(path, `a finite ${type}`, value);
  }
  writer.put(format.size, (view, offset) => format.write(view, offset, number));
  return number;
}

function allows({ kind, members }: EnumType, number: bigint): boolean {
  const named = members.map(({ value }) => BigInt(value));
  if (kind === "closed") return named.includes(number);
  return kind !== "flags" || named.reduce((rest, bits) => rest & ~bits, number) === 0n;
}

function writeElements(writer: ByteWriter, type: FieldType, items: unknown[], path: string): void {
  for (const [index, item] of items.entries()) write(writer, type, item, `${path}.${index}`);
}

function writeMap(
  writer: ByteWriter,
  keyType: FieldType,
  valueType: FieldType,
  map: Map<unknown, unknown>,
  path: string,
): void {
  const entries = Array.from(map, ([key, value]) => {
    const packed = new ByteWriter();
    write(packed, keyType, key, `a key of ${path}`);
    write(packed, valueType, value, `${path}.${String(key)}`);
    // UTF-16, by which JavaScript compares strings, has another order than UTF-8.
    const order = typeof key === "string" ? encodeText(key) : [BigInt(key as number)];
    return { order, bytes: packed.finish() };
  }).sort((a, b) => compare(a.order, b.order));

  writer.u32(entries.length);
  entries.forEach(({ order, bytes }, index) => {
    if (index > 0 && compare(entries[index - 1]!.order, order) === 0) {
      throw new TypeError(`${path} has two keys that are equal once they are encoded`);
    }
    writer.raw(bytes);
  });
}

function compare(a: ArrayLike<number | bigint>, b: ArrayLike<number | bigint>): number {
  for (let index = 0; index < a.length && index < b.length; index++) {
    if (a[index] !== b[index]) return a[index]! < b[index]! ? -1 : 1;
  }
  return a.length - b.length;
}
