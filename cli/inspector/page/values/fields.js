// Formats and parses the values of fields. 64-bit integers stay strings throughout, because a
// JavaScript number would round them.

import { formatFloat32 } from "../format.js";
import { world } from "../world.js";

/** Returns a field's type as a short name, such as "f32". @param {Field} field */
export const typeName = (field) => field.type.replace("FIELD_TYPE_", "").toLowerCase();

/** @param {Field} field */
export const isNumeric = (field) => /^[iuf]\d/.test(typeName(field));

/** @param {Field} field */
export const isFloat = (field) => typeName(field).startsWith("f");

/** @param {string} name such as "Transform.position.x" */
export function fieldNamed(name) {
  const [type, ...path] = name.split(".");
  return world.types.get(type)?.fields.find((field) => field.name === path.join("."));
}

/** @param {Struct} struct @param {string} path such as "position.x" or "slots.0" */
export function valueAt(struct, path) {
  /** @type {Scalar | Struct | undefined} */
  let value = struct;
  for (const step of path.split(".")) {
    value = typeof value === "object" && Object.hasOwn(value, step) ? value[step] : undefined;
  }
  return typeof value === "object" ? undefined : value;
}

/** @param {Field | undefined} field @param {Scalar} value */
export function formatValue(field, value) {
  return field?.type === "FIELD_TYPE_F32" && typeof value === "number"
    ? formatFloat32(value)
    : String(value);
}

/**
 * Parses a value's syntax only, because the daemon checks its range.
 * @param {Field} field @param {string} text @returns {Scalar}
 */
export function parseValue(field, text) {
  const type = typeName(field);
  if (type === "string") return text;
  const word = text.trim();
  const expect = (/** @type {boolean} */ condition, /** @type {string} */ expected) => {
    if (!condition) throw new Error(`${field.name} takes ${expected}, not "${word.slice(0, 40)}"`);
  };
  if (type === "bytes") return word;
  if (type === "bool") {
    expect(word === "true" || word === "false", "true or false");
    return word === "true";
  }
  if (isFloat(field)) {
    expect(word !== "" && Number.isFinite(Number(word)), "a finite number");
    return Number(word);
  }
  expect(/^-?\d+$/.test(word), "a whole number");
  return type === "entity" || type.endsWith("64") ? word : Number(word);
}

/** @param {string} text */
export function parseId(text) {
  const id = /^\s*\d{1,20}\s*$/.test(text) ? BigInt(text) : 0n;
  if (id === 0n || id >= 2n ** 64n) throw new Error(`"${text.slice(0, 40)}" is not an entity's id`);
  return String(id);
}
