// Converts between the numbers of enums and their names. Values are compared as unsigned bits,
// because a schema and a value may spell the same bits with different signs.

import { typeName } from "./shapes.js";

/** @param {Field} shape */
const widthOf = (shape) => Number(typeName(shape).slice(1));

/** @param {Field} shape @param {Scalar | bigint} value */
export const bitsOf = (shape, value) => BigInt.asUintN(widthOf(shape), BigInt(value));

/** Returns the value that has these bits, in decimal. @param {Field} shape @param {bigint} bits */
export const numberOf = (shape, bits) =>
  String(typeName(shape).startsWith("i") ? BigInt.asIntN(widthOf(shape), bits) : bits);

/** @param {Field} shape */
export const isFlags = (shape) => shape.enumeration?.kind === "KIND_FLAGS";

/** Whether only named values are accepted. @param {Field} shape */
export const isClosed = (shape) =>
  shape.enumeration !== undefined && !isFlags(shape) && shape.enumeration.kind !== "KIND_OPEN";

/** @type {WeakMap<Field, {name: string, bits: bigint}[]>} */
const knownMembers = new WeakMap();

/** @param {Field} shape */
export function membersOf(shape) {
  const known = knownMembers.get(shape);
  if (known) return known;
  const members = (shape.enumeration?.members ?? []).map(({ name, value }) => ({
    name,
    bits: bitsOf(shape, value),
  }));
  if (isFlags(shape)) members.sort((a, b) => Number(a.bits - b.bits));
  knownMembers.set(shape, members);
  return members;
}

/**
 * Returns the names of the flags that are set, and the bits that they leave over.
 * @param {Field} shape @param {bigint} bits
 */
export function splitFlags(shape, bits) {
  const names = [];
  let unnamed = bits;
  for (const member of membersOf(shape)) {
    if ((member.bits & bits) !== member.bits || (member.bits & unnamed) === 0n) continue;
    names.push(member.name);
    unnamed &= ~member.bits;
  }
  return { names, unnamed };
}

/** Whatever has no name shows as a number. @param {Field} shape @param {Scalar | bigint} value */
export function formatEnum(shape, value) {
  const bits = bitsOf(shape, value);
  const named = membersOf(shape).find((member) => member.bits === bits);
  if (named) return named.name;
  if (!isFlags(shape) || bits === 0n) return numberOf(shape, bits);
  const { names, unnamed } = splitFlags(shape, bits);
  return [...names, ...(unnamed === 0n ? [] : [numberOf(shape, unnamed)])].join("|");
}

/**
 * Reads a name or a number, or for flags several that are joined with "|". Returns the value in
 * decimal, or undefined if the text is none of these.
 * @param {Field} shape @param {string} text
 */
export function parseEnum(shape, text) {
  if (/^-?\d+$/.test(text)) return String(BigInt(text));
  let union = 0n;
  for (const word of isFlags(shape) ? text.split("|").map((part) => part.trim()) : [text]) {
    const member = membersOf(shape).find(({ name }) => name === word);
    const bits = member?.bits ?? (/^-?\d+$/.test(word) ? bitsOf(shape, word) : undefined);
    if (bits === undefined || (!member && numberOf(shape, bits) !== word)) return undefined;
    union |= bits;
  }
  return numberOf(shape, union);
}
