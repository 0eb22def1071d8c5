// Fills tables whose rows come and go.

import { element, rebuild } from "./dom.js";
import { select } from "./world.js";

/** @typedef {{key: string, cells: (string | {entity: string})[]}} LiveRow */

/** @param {string} id */
export const entityLink = (id) =>
  element("button", { className: "link", onclick: () => select(id) }, id);

/** Returns the cell of an entity's id, which may be null. @param {string} id */
export const entityCell = (id) => (id === "0" ? "" : { entity: id });

/**
 * Whether the user is aiming at a row. Rows must then stay where they are, or a click would open
 * another entity.
 * @param {HTMLTableElement} table
 */
export const isHeld = (table) => table.matches(":hover, :has(:focus-visible)");

/** @param {HTMLTableRowElement} node @param {LiveRow} row */
function fill(node, { key, cells }) {
  node.dataset.key = key;
  cells.forEach((cell, index) => {
    const target = node.cells[index] ?? node.insertCell();
    rebuild(target, cell, () => {
      if (typeof cell !== "string") return [entityLink(cell.entity)];
      target.title = cell;
      return [new Text(cell)];
    });
  });
}

/**
 * Shows the rows, and hides a table that has none. While the table is held, its values still
 * change, but a row that has gone is only dimmed.
 * @param {HTMLTableElement} table @param {LiveRow[]} rows
 */
export function showRows(table, rows) {
  const body = table.tBodies[0];
  const waiting = new Map(rows.map((row) => [row.key, row]));
  const held = rows.length > 0 && isHeld(table);
  if (!held) while (body.rows.length > rows.length) body.deleteRow(-1);
  [...body.rows].forEach((node, index) => {
    const row = held ? waiting.get(node.dataset.key ?? "") : rows[index];
    node.classList.toggle("gone", !row);
    if (!row) return;
    fill(node, row);
    waiting.delete(row.key);
  });
  for (const row of waiting.values()) {
    if (body.rows.length < rows.length) fill(body.insertRow(), row);
  }
  table.hidden = rows.length === 0;
}
