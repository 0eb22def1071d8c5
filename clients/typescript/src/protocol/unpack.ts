import { ByteReader, decodeText, ProtocolError } from "./bytes.js";
import { Layout, type FieldType } from "./layout.js";
import { numberFormats } from "./numbers.js";

/** Decodes an input, a reply or an event. */
export const unpack = (layout: Layout, bytes: Uint8Array): unknown =>
  readWhole(bytes, (reader) => readFields(reader, layout));

/** Decodes the bytes that frames keep for a string, bytes or a container. */
export function unpackField(type: FieldType, bytes: Uint8Array): unknown {
  if (type === "string") return decodeText(bytes);
  if (type === "bytes") return bytes.slice();
  return readWhole(bytes, (reader) => read(reader, type));
}

function readWhole(bytes: Uint8Array, readValue: (reader: ByteReader) => unknown): unknown {
  const reader = new ByteReader(bytes);
  const value = readValue(reader);
  if (reader.remaining > 0) throw new ProtocolError("a value is longer than its type");
  return value;
}

const readFields = (reader: ByteReader, layout: Layout): unknown =>
  layout.assemble(layout.fields.map(({ type }) => read(reader, type)));

function read(reader: ByteReader, type: FieldType): unknown {
  if (type === "bool") return reader.u8() !== 0;
  if (type === "string") return decodeText(reader.take(reader.u32()));
  if (type === "bytes") return new Uint8Array(reader.take(reader.u32()));
  if (typeof type === "string") {
    const format = numberFormats[type];
    return format.read(reader.view, reader.advance(format.size));
  }
  if ("enum" in type) return read(reader, type.type);
  if ("optional" in type) return reader.u8() === 0 ? null : read(reader, type.optional);
  if ("array" in type) return readElements(reader, type.array, type.length);
  if ("list" in type) return readElements(reader, type.list, reader.u32());
  if ("map" in type) {
    const map = new Map<unknown, unknown>();
    for (let count = reader.u32(); count > 0; count--) {
      map.set(read(reader, type.key), read(reader, type.map));
    }
    return map;
  }
  if (type.struct.length === 0) reader.u8();
  return readFields(reader, Layout.of(type.struct));
}

function readElements(reader: ByteReader, type: FieldType, count: number): unknown[] {
  const elements: unknown[] = [];
  while (elements.length < count) elements.push(read(reader, type));
  return elements;
}
