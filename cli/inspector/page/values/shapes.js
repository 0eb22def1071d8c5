// Walks the shapes of fields, and the paths into them, such as `Bag.slots.3.count`.

import { formatCount } from "../format.js";
import { world } from "../world.js";

/** Returns a shape's kind as a short name, such as "f32" or "list". @param {Field} shape */
export const typeName = (shape) => shape.type.replace("FIELD_TYPE_", "").toLowerCase();

/** @param {Field} shape */
export const isScalar = (shape) => !shape.element && typeName(shape) !== "struct";

/** Returns what an array, a list, a map or an optional holds. @param {Field} shape */
export const elementOf = (shape) => /** @type {Field} */ (shape.element);

/** @param {Field} shape */
export const withoutOptional = (shape) =>
  typeName(shape) === "optional" ? elementOf(shape) : shape;

/** Spells a shape for people, as in "list<u16>". @param {Field} shape @returns {string} */
export function describeShape(shape) {
  const kind = typeName(shape);
  if (!shape.element) return shape.enumeration?.name || kind;
  const element = describeShape(shape.element);
  if (kind === "array") return `array<${element}, ${formatCount(shape.length)}>`;
  return `${kind}<${shape.key ? `${describeShape(shape.key)}, ` : ""}${element}>`;
}

/** Counts a list, a map or an optional as one. @param {Field} shape @returns {number} */
function leafCount(shape) {
  if (typeName(shape) === "array") return shape.length * leafCount(elementOf(shape));
  return shape.members.reduce((sum, member) => sum + leafCount(member), 0) || 1;
}

/** Whether an array, or a struct with one, is only ever read in parts. @param {Field} shape */
export const isLarge = (shape) => leafCount(shape) > 1024;

/** Whether a value may have any size. @param {Field} shape @returns {boolean} */
export function canGrow(shape) {
  const kind = typeName(shape);
  if (kind === "list" || kind === "map") return true;
  return shape.element ? canGrow(shape.element) : shape.members.some(canGrow);
}

/** @param {string} path @param {string} step a member's name, an index or a key */
export const joinPath = (path, step) => `${path}.${step.replace(/[.\\]/g, "\\$&")}`;

/** @param {string} path */
export function splitPath(path) {
  const steps = [...`${path}.`.matchAll(/((?:[^.\\]|\\.)*)\./gs)];
  return steps.map(([, step]) => step.replace(/\\(.)/gs, "$1"));
}

/**
 * Returns the shape of a field or of a part of one. The daemon checks indices and keys.
 * @param {string} path such as "Transform.position.x"
 */
export function shapeAt(path) {
  const [type] = path.split(".", 1);
  const field = world.types
    .get(type)
    ?.fields.find(({ name }) => `${path}.`.startsWith(`${type}.${name}.`));
  if (!field) return undefined;
  /** @type {Field | undefined} */
  let shape = field;
  for (const step of splitPath(path).slice(1 + field.name.split(".").length)) {
    /** @type {Field | undefined} */
    const parent = shape && withoutOptional(shape);
    shape = parent?.element ?? parent?.members.find(({ name }) => name === step);
  }
  return shape;
}

/**
 * Yields what a value holds through arrays and structs alone, which every value of the shape has.
 * @param {Field} shape @param {string} path @returns {Generator<[string, Field]>}
 */
export function* leavesOf(shape, path) {
  if (typeName(shape) === "struct") {
    for (const member of shape.members) yield* leavesOf(member, `${path}.${member.name}`);
  } else if (typeName(shape) === "array") {
    for (let i = 0; i < shape.length; ++i) yield* leavesOf(elementOf(shape), `${path}.${i}`);
  } else {
    yield [path, shape];
  }
}
