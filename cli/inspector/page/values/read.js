// Reads values through orreryctl, which follows them with Watch and sends only their outlines.

import { call } from "../api.js";
import { world } from "../world.js";
import { canGrow, elementOf, isLarge, leavesOf, typeName } from "./shapes.js";

/**
 * The values that are open, by the target of their relation, if any, a colon and their path.
 * @typedef {Map<string, PartWindow>} Windows
 */

const pageId = Math.random().toString(36).slice(2);

/**
 * Lists the paths to read of a value: its own, or of a large array those of the elements in view.
 * @param {Field} shape @param {string} path @param {Windows} windows @returns {string[]}
 */
function visiblePaths(shape, path, windows) {
  if (!isLarge(shape)) return [path];
  if (typeName(shape) === "struct")
    return shape.members.flatMap((each) => visiblePaths(each, `${path}.${each.name}`, windows));
  const element = elementOf(shape);
  const open = (/** @type {string} */ wanted) =>
    [...windows].filter(([key]) => key.slice(key.indexOf(":") + 1) === wanted);
  return open(path).flatMap(([, { from, count }]) =>
    Array.from({ length: Math.min(count, shape.length - from) }, (_, i) => `${path}.${from + i}`)
      .filter((each) => typeName(element) !== "array" || open(each).length > 0)
      .flatMap((each) => visiblePaths(element, each, windows)),
  );
}

/**
 * Of a large array with nothing in view, the first element is read, to learn who has the array.
 * @param {Field} shape @param {string} path @param {Windows} windows
 */
export function pathsToRead(shape, path, windows) {
  const paths = visiblePaths(shape, path, windows);
  return paths.length > 0 ? paths : [leavesOf(shape, path).next().value[0]];
}

/** @param {Schema} type @param {Windows} windows */
export function pathsOfType({ name, fields }, windows) {
  if (!fields.some(isLarge)) return [name];
  return fields.flatMap((field) => pathsToRead(field, `${name}.${field.name}`, windows));
}

/**
 * Divides paths among views. A type that may be large is kept apart from the rest, so that it can
 * fail alone, and so that opening an array does not fetch other types again.
 * @param {string[]} paths
 */
function divide(paths) {
  const [maxViewsApart, maxTypesInView] = [32, 256];
  /** @type {Map<string, string>} */
  const viewOfType = new Map();
  /** @type {Map<string, Set<string>>} */
  const views = new Map();
  let [apart, together] = [0, 0];
  const nextView = (/** @type {string} */ type) =>
    world.types.get(type)?.fields.some((field) => canGrow(field) || isLarge(field))
      ? `apart ${apart++ % maxViewsApart}`
      : `together ${Math.floor(together++ / maxTypesInView)}`;
  for (const path of paths) {
    const type = typeOf(path);
    const view = viewOfType.get(type) ?? nextView(type);
    viewOfType.set(type, view);
    views.set(view, (views.get(view) ?? new Set()).add(path));
  }
  // An entity shows in a view even if there are no types at all.
  if (views.size === 0) views.set("together 0", new Set());
  return [...views].map(([name, inView]) => ({ name, paths: [...inView] }));
}

/** @param {string} path */
const typeOf = (path) => path.split(".", 1)[0];

/** @param {string[]} paths @param {string[] | undefined} ids @param {boolean} relations */
function viewOf(paths, ids, relations) {
  if (!ids) return { resources: paths };
  const isRelation = (/** @type {string} */ path) =>
    relations && world.types.get(typeOf(path))?.kind === "KIND_RELATION";
  return {
    selector: { entities: { ids } },
    fields: paths.filter((path) => !isRelation(path)),
    relations: paths.filter(isRelation),
  };
}

/**
 * Reads these paths of the entities, or of resources if there are no `ids`. Without `windows`,
 * every value comes as a preview. Throws only if nothing could be read.
 * @param {string} panel @param {{paths: string[], ids?: string[], relations?: boolean, windows?: Windows}} wanted
 */
export async function readValues(panel, { paths, ids, relations = false, windows }) {
  const groups = divide(paths);
  const scope = [pageId, world.timeline, world.status?.stamp.schemaVersion, panel].join(" ");
  /** @type {ValuesRequest} */
  const request = {
    views: groups.map((group) => ({
      name: `${scope} ${group.name}`,
      view: viewOf(group.paths, ids, relations),
    })),
    windows: windows && Object.fromEntries(windows),
  };
  const started = performance.now();
  const { views } = await call("Values", request);
  const problems = views.flatMap(({ error }, index) => {
    const cause = error?.replace(/^[A-Z_]+: /, "");
    const types = [...new Set(groups[index].paths.map(typeOf))].join(", ");
    if (!cause) return [];
    return groups[index].name.startsWith("apart") ? `${types}: ${cause}` : cause;
  });
  if (problems.length === views.length) throw new Error(problems[0]);
  return {
    rows: views.flatMap(({ rows }) => rows),
    relations: views.reduce((sum, view) => sum + view.relations, 0),
    problem: problems.join("\n"),
    /** Values that are costly to follow are read less often. */
    restMs: Math.min(3 * (performance.now() - started), 5000),
  };
}
