import { byId, element, rebuild, setText } from "../dom.js";
import { fieldNamed, formatValue } from "../values/fields.js";
import { select, world } from "../world.js";

/** @type {ColumnList[]} */
const lists = ["floats", "doubles", "ints", "uints", "bools", "entities", "strings", "blobs"];
const [maxColumns, maxCellLength] = [64, 200];
const tagsColumn = "Tags";

/** @param {Table} table */
function rowsOf({ entities, columns, components }) {
  const tags = components.filter((name) => world.types.get(name)?.fields.length === 0).join(", ");
  const rows = entities.map((id) => ({ id, cells: new Map(tags ? [[tagsColumn, tags]] : []) }));
  for (const column of columns) {
    const field = fieldNamed(column.field);
    lists
      .flatMap((list) => column[list])
      .forEach((value, row) => {
        const text = formatValue(field, value);
        rows[row].cells.set(
          column.field,
          text.length > maxCellLength ? `${text.slice(0, maxCellLength)}…` : text,
        );
      });
  }
  return rows;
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

/** Fills the cells in place, so that focus and scrolling survive. @param {Table[]} tables */
export function showTable(tables) {
  const rows = tables.flatMap(rowsOf).sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)));
  const present = new Set(rows.flatMap(({ cells }) => [...cells.keys()]));
  const order = (/** @type {string} */ name) => (name === tagsColumn ? "" : name.split(".")[0]);
  const names = [...present]
    .sort((a, b) => order(a).localeCompare(order(b), "en"))
    .slice(0, maxColumns);
  const table = /** @type {HTMLTableElement} */ (byId("query-table"));
  rebuild(table, names, () => [
    element("thead", {}, element("tr", {}, ...["Entity", ...names].map(headingOf))),
    element("tbody"),
  ]);
  const body = table.tBodies[0];
  while (body.rows.length > rows.length) body.deleteRow(-1);
  rows.forEach(({ id, cells }, index) => {
    const row = body.rows[index] ?? body.appendChild(emptyRow(names));
    setText(row.cells[0].children[0], id);
    names.forEach((name, column) => setText(row.cells[column + 1], cells.get(name) ?? ""));
    row.classList.toggle("selected", id === world.selectedId);
  });
  table.hidden = rows.length === 0;
  return { rows: rows.length, columnsLeftOut: present.size - names.length };
}
