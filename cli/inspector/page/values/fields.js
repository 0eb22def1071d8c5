// Formats and parses the values of fields. 64-bit integers stay strings throughout, because a
// JavaScript number would round them.

import { formatFloat32 } from "../format.js";
import { formatEnum, isClosed, isFlags, membersOf, numberOf, parseEnum } from "./enums.js";
import { typeName, withoutOptional } from "./shapes.js";

/** @param {Field} field */
export const isNumeric = (field) => /^[iuf]\d/.test(typeName(field));

/** @param {Field} field */
export const isFloat = (field) => typeName(field).startsWith("f");

/** @param {Field | undefined} field @param {Scalar} value */
export function formatValue(field, value) {
  if (field?.enumeration) return formatEnum(field, value);
  return field?.type === "FIELD_TYPE_F32" && typeof value === "number"
    ? formatFloat32(value)
    : String(value);
}

/** @param {Field} field */
function describeChoices(field) {
  const names = membersOf(field).map(({ name }) => name);
  const listed = [...names.slice(0, 8), ...(names.length > 8 ? ["…"] : [])].join(", ");
  if (isFlags(field)) return `any of ${listed}, joined with "|"`;
  return `${isClosed(field) ? "" : "a number or "}one of ${listed}`;
}

/**
 * Parses a value's syntax only, because the daemon checks its range.
 * @param {Field} field @param {string} text @param {string} name for errors @returns {Scalar}
 */
export function parseValue(field, text, name) {
  const type = typeName(field);
  if (type === "string") return text;
  let word = text.trim();
  const expect = (/** @type {boolean} */ condition, /** @type {string} */ expected) => {
    if (!condition) throw new Error(`${name} takes ${expected}, not "${word.slice(0, 40)}"`);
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
  if (membersOf(field).length > 0) {
    const number = parseEnum(field, word);
    expect(number !== undefined, describeChoices(field));
    word = number ?? word;
  }
  expect(/^-?\d+$/.test(word), "a whole number");
  return type === "entity" || type.endsWith("64") ? String(BigInt(word)) : Number(word);
}

/**
 * Returns what a new element, entry or optional is given. The daemon fills an empty object with the
 * defaults.
 * @param {Field} field @returns {NewValue}
 */
export function newValue(field) {
  const shape = withoutOptional(field);
  const type = typeName(shape);
  if (type === "list") return [];
  if (type === "array" || type === "map" || type === "struct") return {};
  if (type === "string" || type === "bytes") return "";
  if (type === "bool") return false;
  const members = isClosed(shape) ? membersOf(shape) : [];
  if (members.length > 0 && !members.some(({ bits }) => bits === 0n))
    return numberOf(shape, members[0].bits);
  return type === "entity" ? "0" : 0;
}

/** @param {string} text */
export function parseId(text) {
  const id = /^\s*\d{1,20}\s*$/.test(text) ? BigInt(text) : 0n;
  if (id === 0n || id >= 2n ** 64n) throw new Error(`"${text.slice(0, 40)}" is not an entity's id`);
  return String(id);
}
