import { call, errorMessage } from "../api.js";
import { byId, typedById, setMessage, setText } from "../dom.js";
import { formatCount, formatCountWithNoun } from "../format.js";
import { poll } from "../poll.js";
import { readValues } from "../values/read.js";
import { publish, components, subscribe, world } from "../world.js";
import { columnsFor } from "./columns.js";
import { showTable } from "./table.js";
import { parsePaths, parseSelector } from "./terms.js";

const limit = 100;
const notice = byId("query-notice");

/**
 * The query to show, or undefined while the user's terms do not parse.
 * @type {{selector?: Selector, fields: string[]} | undefined}
 */
let currentQuery = { fields: [] };

/** @param {string} why */
function showEmpty(why) {
  showTable([]);
  setText(byId("query-count"), "");
  setMessage(notice, why);
}

async function refresh() {
  const query = currentQuery;
  if (!query) return Infinity;
  const names = query.fields.length > 0 ? query.fields : components().map(({ name }) => name);
  const { paths, standIns } = columnsFor(names);
  const started = performance.now();
  try {
    const { tables, matched } = await call("Query", { selector: query.selector, limit });
    // The delay grows with the query's duration, because the daemon counts every match on its tick
    // thread, whatever the limit.
    const delay = Math.max(500, 40 * (performance.now() - started));
    const ids = tables.flatMap(({ entities }) => entities);
    const values = await readValues("query", { paths, ids });
    if (query !== currentQuery) return 0;
    const { rows, columnsLeftOut } = showTable(values.rows, standIns);
    const first = rows < Number(matched) ? `first ${formatCount(rows)} of ` : "";
    const cut =
      columnsLeftOut > 0
        ? `, less ${formatCountWithNoun(columnsLeftOut, "column", "columns")}`
        : "";
    setText(
      byId("query-count"),
      `${first}${formatCountWithNoun(matched, "match", "matches")}${cut}`,
    );
    setMessage(notice, values.problem || (rows === 0 ? "No entity matches." : ""));
    return Math.max(delay, values.restMs);
  } catch (error) {
    if (query === currentQuery) showEmpty(errorMessage(error));
    return 1000;
  }
}

function readForm() {
  try {
    world.selector = parseSelector(typedById("query-match", HTMLInputElement).value);
    const fields = parsePaths(typedById("query-show", HTMLInputElement).value);
    currentQuery = { selector: world.selector, fields };
    publish("selector");
  } catch (error) {
    currentQuery = undefined;
    showEmpty(errorMessage(error));
  }
}

export function startQuery() {
  subscribe(["selector", "selection", "write"], poll(byId("query"), notice, refresh));
  byId("query-form").addEventListener("submit", (event) => {
    event.preventDefault();
    readForm();
  });
}
