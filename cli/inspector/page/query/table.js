import { element, rebuild, setText, typedById } from "../dom.js";
import { formatValue } from "../values/fields.js";
import { formatSize, isBranch, isCut, previewOf } from "../values/outline.js";
import { describeShape, shapeAt, withoutOptional } from "../values/shapes.js";
import { select, world } from "../world.js";

/** @import { Columns } from "./columns.js" */

const [maxColumns, maxCellLength] = [64, 200];
const tagsColumn = "Tags";

export const table = typedById("query-table", HTMLTableElement);

/** @type {string[]} */
let shownColumns = [];

export const shownIds = () =>
  [...(table.tBodies[0]?.rows ?? [])].map(({ cells }) => cells[0].textContent ?? "");

/** @param {Field | undefined} field @param {Outline | undefined} outline */
function textOf(field, outline) {
  if (!field || outline === undefined) return String(outline ?? "");
  const shape = withoutOptional(field);
  if (isCut(outline)) return `${outline.start}…`;
  if (outline === null) return previewOf(field, outline);
  if (!isBranch(outline)) return formatValue(shape, outline);
  const size = formatSize(shape, outline);
  const text = `${size && `(${size}) `}${previewOf(shape, outline)}`;
  return text.length > maxCellLength ? `${text.slice(0, maxCellLength)}…` : text;
}

/** Joins each entity's components into one row. @param {Row[]} values @param {Columns["standIns"]} standIns */
function rowsOf(values, standIns) {
  /** @type {Map<string, Map<string, Outline>>} */
  const rows = new Map();
  for (const { entity, type, cells } of values) {
    const row = rows.get(entity) ?? new Map();
    rows.set(entity, row);
    if (world.types.get(type)?.fields.length === 0)
      row.set(tagsColumn, [row.get(tagsColumn), type].filter(Boolean).join(", "));
    for (const [name, outline] of Object.entries(cells)) {
      const large = standIns.get(name);
      row.set(large?.path ?? name, large ? describeShape(large.shape) : outline);
    }
  }
  return rows;
}

/**
 * Orders columns by type, then as the type declares its fields, and then by index.
 * @param {string[]} names
 */
function sortColumns(names) {
  const byNumbers = new Intl.Collator("en", { numeric: true }).compare;
  const ranked = names.map((name) => {
    const type = name === tagsColumn ? "" : name.split(".", 1)[0];
    const fields = world.types.get(type)?.fields ?? [];
    const rank = fields.findIndex((field) => `${name}.`.startsWith(`${type}.${field.name}.`));
    return { name, type, rank };
  });
  ranked.sort(
    (a, b) => a.type.localeCompare(b.type, "en") || a.rank - b.rank || byNumbers(a.name, b.name),
  );
  return ranked.map(({ name }) => name);
}

/** @param {string} name */
function headingOf(name) {
  const [type, ...path] = name.split(".");
  const parts = path.length > 0 ? [element("small", {}, `${type}.`), path.join(".")] : [name];
  return element("th", { scope: "col" }, ...parts);
}

/** @param {string[]} names */
function emptyRow(names) {
  const id = element("th", { scope: "row" }, element("button", { className: "link" }));
  const row = element("tr", {}, id, ...names.map(() => element("td")));
  row.addEventListener("click", () => select(id.textContent ?? ""));
  return row;
}

/**
 * Fills the cells in place, so that focus and scrolling survive.
 * @param {Row[]} values @param {Columns["standIns"]} [standIns]
 * @param {string[]} [matches] if given, the rows stay where they are, and the others are dimmed
 */
export function showTable(values, standIns = new Map(), matches = undefined) {
  const read = rowsOf(values, standIns);
  const ids = matches ? shownIds() : [...read.keys()].sort((a, b) => Number(BigInt(a) - BigInt(b)));
  const rows = ids.map((id) => ({ id, cells: read.get(id) ?? new Map() }));
  const present = new Set(rows.flatMap(({ cells }) => [...cells.keys()]));
  if (!matches) shownColumns = sortColumns([...present]).slice(0, maxColumns);
  const names = shownColumns;
  const shapes = names.map(shapeAt);
  rebuild(table, names, () => [
    element("thead", {}, element("tr", {}, ...["Entity", ...names].map(headingOf))),
    element("tbody"),
  ]);
  const body = table.tBodies[0];
  while (body.rows.length > rows.length) body.deleteRow(-1);
  rows.forEach(({ id, cells }, index) => {
    const row = body.rows[index] ?? body.appendChild(emptyRow(names));
    setText(row.cells[0].children[0], id);
    names.forEach((name, column) =>
      setText(row.cells[column + 1], textOf(shapes[column], cells.get(name))),
    );
    row.classList.toggle("selected", id === world.selectedId);
    row.classList.toggle("gone", matches !== undefined && !matches.includes(id));
  });
  table.hidden = rows.length === 0;
  return { columnsLeftOut: Math.max(0, present.size - maxColumns) };
}
