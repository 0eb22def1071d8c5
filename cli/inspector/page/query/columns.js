import { pathsToRead } from "../values/read.js";
import { isLarge, shapeAt, splitPath } from "../values/shapes.js";
import { world } from "../world.js";

/**
 * @typedef {object} Columns
 * @property {string[]} paths to read
 * @property {Map<string, {path: string, shape: Field}>} standIns each large array, by the element
 *   that is read in its place
 */

/**
 * Lists the fields that a name stands for, if any of them is a large array.
 * @param {string} name @returns {{path: string, shape: Field}[]}
 */
function fieldsWithLarge(name) {
  const [type] = splitPath(name);
  const shape = shapeAt(name);
  const fields = shape
    ? [{ path: name, shape }]
    : (world.types.get(type)?.fields ?? [])
        .map((field) => ({ path: `${type}.${field.name}`, shape: field }))
        .filter(({ path }) => path.startsWith(`${name}.`));
  return fields.some((field) => isLarge(field.shape)) ? fields : [];
}

/** Unknown names are passed on, so that the daemon reports them. @param {string[]} names */
export function columnsFor(names) {
  /** @type {Columns} */
  const columns = { paths: [], standIns: new Map() };
  for (const name of names) {
    const fields = fieldsWithLarge(name);
    if (fields.length === 0) columns.paths.push(name);
    for (const field of fields) {
      const [path] = pathsToRead(field.shape, field.path, new Map());
      columns.paths.push(path);
      if (path !== field.path && !names.includes(path)) columns.standIns.set(path, field);
    }
  }
  return columns;
}
