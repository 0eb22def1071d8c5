// Lists the relations that point at the selected entity.

import { call } from "../api.js";
import { byId, setMessage, typedById } from "../dom.js";
import { formatCount } from "../format.js";
import { showRows } from "../live_table.js";
import { poll } from "../poll.js";
import { subscribe, typesOf, world } from "../world.js";

/** @import { LiveRow } from "../live_table.js" */

const limit = 50;
const notice = byId("sources-notice");

/** @param {LiveRow[]} rows @param {string} note */
function show(rows, note = "") {
  showRows(typedById("sources-table", HTMLTableElement), rows);
  setMessage(notice, note);
}

async function refresh() {
  const target = world.selectedId;
  if (!target) return Infinity;
  const started = performance.now();
  /** @type {LiveRow[]} */
  const rows = [];
  const notes = [];
  for (const { name: type } of typesOf("KIND_RELATION")) {
    const { tables, matched } = await call("Query", {
      selector: { related: [{ type, target }] },
      limit,
    });
    if (target !== world.selectedId) return 0;
    const sources = tables.flatMap(({ entities }) => entities);
    sources.sort((a, b) => Number(BigInt(a) - BigInt(b)));
    rows.push(
      ...sources.map((entity) => ({ key: `${type} ${entity}`, cells: [{ entity }, type] })),
    );
    if (Number(matched) > limit) notes.push(`Showing ${limit} of ${formatCount(matched)} ${type}.`);
  }
  show(rows, notes.join("\n"));
  // The daemon counts every source, whatever the limit, so a slow answer is asked for less often.
  return Math.min(Math.max(1000, 20 * (performance.now() - started)), 5000);
}

export function startSources() {
  subscribe(["selection"], () => show([]));
  subscribe(["selection", "write"], poll(byId("entity"), notice, refresh));
}
