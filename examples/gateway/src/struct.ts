// proto-loader takes a plain object for an empty Struct, and says nothing. So convert both ways.

import type { Struct, Struct__Output } from "./generated/google/protobuf/Struct.js";
import type { Value, Value__Output } from "./generated/google/protobuf/Value.js";

/** Entity ids and 64-bit integers arrive as decimal strings. Send them as those, or as bigints. */
export type Plain = null | boolean | number | bigint | string | Plain[] | PlainObject;
export interface PlainObject {
  [field: string]: Plain;
}

/** The result has no prototype, since a player may choose a key such as "constructor". */
function mapValues<A, B>(object: Record<string, A>, convert: (value: A) => B): Record<string, B> {
  const result = Object.create(null) as Record<string, B>;
  for (const [key, value] of Object.entries(object)) result[key] = convert(value);
  return result;
}

function toValue(plain: Plain): Value {
  if (plain === null) return { nullValue: "NULL_VALUE" };
  if (typeof plain === "boolean") return { boolValue: plain };
  if (typeof plain === "number") return { numberValue: plain };
  if (typeof plain === "bigint") return { stringValue: plain.toString() };
  if (typeof plain === "string") return { stringValue: plain };
  if (Array.isArray(plain)) return { listValue: { values: plain.map(toValue) } };
  return { structValue: toStruct(plain) };
}

export function fromValue(value: Value__Output): Plain {
  if (value.structValue) return fromStruct(value.structValue);
  if (value.listValue) return value.listValue.values.map(fromValue);
  return value.stringValue ?? value.numberValue ?? value.boolValue ?? null;
}

export function toStruct(object: PlainObject): Struct {
  return { fields: mapValues(object, toValue) };
}

export function fromStruct(struct: Struct__Output | null): PlainObject {
  return mapValues(struct?.fields ?? {}, fromValue);
}
