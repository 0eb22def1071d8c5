// proto-loader takes a plain object for an empty Struct, and says nothing. So convert both ways.

import type { Struct, Struct__Output } from "./generated/google/protobuf/Struct.js";
import type { Value, Value__Output } from "./generated/google/protobuf/Value.js";

/** Entity ids and 64-bit integers arrive as decimal strings. Send them as those, or as bigints. */
export type Plain = boolean | number | bigint | string | Plain[] | PlainObject;
export interface PlainObject {
  [field: string]: Plain;
}

function mapValues<A, B>(object: Record<string, A>, convert: (value: A) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value)]));
}

function toValue(plain: Plain): Value {
  if (typeof plain === "boolean") return { boolValue: plain };
  if (typeof plain === "number") return { numberValue: plain };
  if (typeof plain === "bigint") return { stringValue: plain.toString() };
  if (typeof plain === "string") return { stringValue: plain };
  if (Array.isArray(plain)) return { listValue: { values: plain.map(toValue) } };
  return { structValue: toStruct(plain) };
}

function fromValue(value: Value__Output): Plain {
  if (value.structValue) return fromStruct(value.structValue);
  if (value.listValue) return value.listValue.values.map(fromValue);
  return value.stringValue ?? value.numberValue ?? value.boolValue ?? false;
}

export function toStruct(object: PlainObject): Struct {
  return { fields: mapValues(object, toValue) };
}

export function fromStruct(struct: Struct__Output | null): PlainObject {
  return mapValues(struct?.fields ?? {}, fromValue);
}
