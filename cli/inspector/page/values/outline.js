// Reads outlines, which are the parts of values that orreryctl sends.

import { formatCount } from "../format.js";
import { formatValue } from "./fields.js";
import { describeShape, elementOf, typeName, withoutOptional } from "./shapes.js";

/** @param {Outline | undefined} outline @returns {outline is Branch} */
export const isBranch = (outline) => typeof outline === "object" && !!outline && "parts" in outline;

/** @param {Outline | undefined} outline @returns {outline is CutText} */
export const isCut = (outline) => typeof outline === "object" && !!outline && "start" in outline;

/** @param {Outline | undefined} outline @param {string} step */
export const partOf = (outline, step) =>
  isBranch(outline) ? outline.parts.find(([each]) => each === step)?.[1] : undefined;

/**
 * Joins a row's cells into one outline, in which a struct or an array that came as several columns
 * is a branch like any other, except that it has no size.
 * @param {Row["cells"]} cells
 */
export function outlineOf(cells) {
  /** @type {Branch} */
  const root = { from: 0, parts: [], open: true };
  const branches = new Map([["", root]]);
  /** @param {string[]} steps @param {Outline} outline */
  const place = (steps, outline) => {
    const above = steps.slice(0, -1);
    let parent = branches.get(above.join("."));
    if (!parent) {
      branches.set(above.join("."), (parent = { from: 0, parts: [], open: true }));
      place(above, parent);
    }
    parent.parts.push([steps[steps.length - 1], outline]);
  };
  for (const [name, cell] of Object.entries(cells)) place(name.split(".").slice(1), cell);
  return root;
}

/**
 * Shows a key as it is if it is one word, and otherwise quoted, so that its ends can be seen.
 * @param {Field} shape of the key @param {string} key
 */
export function formatKey(shape, key) {
  if (typeName(shape) !== "string") return formatValue(shape, key);
  return /^[^\s"]+$/.test(key) ? key : JSON.stringify(key);
}

/** Lists the first parts, as far as the outline has them. @param {Field} shape @param {Branch} branch */
function previewParts(shape, branch) {
  const { key, members } = shape;
  if (key) {
    return branch.parts.map(
      ([step, part]) => `${formatKey(key, step)}: ${previewOf(elementOf(shape), part)}`,
    );
  }
  if (!shape.element) {
    return members
      .filter(({ name }) => partOf(branch, name) !== undefined)
      .map((member) => `${member.name}: ${previewOf(member, partOf(branch, member.name))}`);
  }
  const parts = [];
  for (let i = 0; i < 8 && partOf(branch, String(i)) !== undefined; ++i)
    parts.push(previewOf(elementOf(shape), partOf(branch, String(i))));
  return parts;
}

/** Counts the parts of a value. @param {Field} shape @param {Outline | undefined} outline */
export function sizeOf(shape, outline) {
  if (typeName(shape) === "array") return shape.length;
  if (typeName(shape) === "struct") return shape.members.length;
  return (isBranch(outline) && outline.size) || 0;
}

/**
 * Spells the start of a value on one line.
 * @param {Field} field @param {Outline | undefined} outline @returns {string}
 */
export function previewOf(field, outline) {
  const shape = withoutOptional(field);
  if (outline === undefined) return describeShape(shape);
  if (outline === null) return "none";
  if (isCut(outline)) return `${JSON.stringify(outline.start).slice(0, -1)}…`;
  if (!isBranch(outline))
    return typeName(shape) === "string" ? JSON.stringify(outline) : formatValue(shape, outline);
  const parts = previewParts(shape, outline);
  if (parts.length < sizeOf(shape, outline)) parts.push("…");
  return shape.element && !shape.key ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
}

/** Returns a container's size, or nothing for a struct. @param {Field} shape @param {Outline | undefined} outline */
export const formatSize = (shape, outline) =>
  shape.element ? formatCount(sizeOf(shape, outline)) : "";
