// Finds the texts in values: strings, the keys of maps, and the names of enums.

import { formatEnum } from "../values/enums.js";
import { joinPath, shapeAt, typeName, withoutOptional } from "../values/shapes.js";

/** @typedef {{entity: string, path: string, text: string}} Hit */

/** @param {Field} shape @returns {boolean} */
export const holdsText = (shape) =>
  typeName(shape) === "string" ||
  shape.enumeration !== undefined ||
  [shape.key, shape.element, ...shape.members].some((part) => part && holdsText(part));

/**
 * @param {Field} field @param {string} path @param {unknown} value as in a Struct
 * @returns {Generator<[path: string, text: string]>}
 */
function* textsIn(field, path, value) {
  const shape = withoutOptional(field);
  if (value === null || value === undefined) return;
  if (typeof value !== "object") {
    if (shape.enumeration) yield [path, formatEnum(shape, String(value))];
    else if (typeName(shape) === "string") yield [path, String(value)];
    return;
  }
  for (const [step, part] of Object.entries(value)) {
    const partPath = joinPath(path, step);
    if (shape.key) yield* textsIn(shape.key, partPath, step);
    const inner = shape.element ?? shape.members.find(({ name }) => name === step);
    if (inner && holdsText(inner)) yield* textsIn(inner, partPath, part);
  }
}

/** Yields the first text that passes, of each cell. @param {Table} table @param {(text: string) => boolean} passes @returns {Generator<Hit>} */
export function* hitsIn({ entities, columns }, passes) {
  for (const { field, strings, ints, uints, values } of columns) {
    const shape = shapeAt(field);
    if (!shape || !holdsText(shape)) continue;
    for (const [row, value] of [...strings, ...ints, ...uints, ...values].entries()) {
      for (const [path, text] of textsIn(shape, field, value)) {
        if (!passes(text)) continue;
        yield { entity: entities[row], path, text };
        break;
      }
    }
  }
}
