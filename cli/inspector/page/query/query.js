import { call, errorMessage } from "../api.js";
import { byId, typedById, setMessage, setText } from "../dom.js";
import { formatCount, formatCountWithNoun } from "../format.js";
import { isHeld } from "../live_table.js";
import { poll } from "../poll.js";
import { fromUrl, onNavigation, pushUrl } from "../url.js";
import { readValues } from "../values/read.js";
import { publish, components, subscribe, world } from "../world.js";
import { columnsFor } from "./columns.js";
import { shownIds, showTable, table } from "./table.js";
import { parsePaths, parseSelector } from "./terms.js";

const limit = 100;
const notice = byId("query-notice");
const matchInput = typedById("query-match", HTMLInputElement);
const showInput = typedById("query-show", HTMLInputElement);

/**
 * The query to show, or undefined while the user's terms do not parse.
 * @type {{selector?: Selector, fields: string[]} | undefined}
 */
let currentQuery = { fields: [] };
/** The query whose rows the table has. @type {object | undefined} */
let shownQuery;
/** The texts that `currentQuery` was made from. */
let terms = { match: "", show: "" };

/** @param {string} why */
function showEmpty(why) {
  shownQuery = undefined;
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
    const holds = () => query === shownQuery && ids.length > 0 && isHeld(table);
    const held = holds();
    const values = await readValues("query", { paths, ids: held ? shownIds() : ids });
    if (query !== currentQuery || held !== holds()) return 0;
    shownQuery = query;
    const { columnsLeftOut } = showTable(values.rows, standIns, held ? ids : undefined);
    const rows = ids.length;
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

function parseUrl() {
  terms = { match: fromUrl("match"), show: fromUrl("show") };
  try {
    world.selector = parseSelector(terms.match);
    currentQuery = { selector: world.selector, fields: parsePaths(terms.show) };
    publish("selector");
  } catch (error) {
    currentQuery = undefined;
    showEmpty(errorMessage(error));
  }
}

function fillForm() {
  [matchInput.value, showInput.value] = [fromUrl("match"), fromUrl("show")];
}

export function startQuery() {
  // Terms are parsed by the world's types, so the URL's must wait for those.
  subscribe(["types"], parseUrl);
  const wake = poll(byId("query"), notice, refresh);
  subscribe(["selector", "selection", "write"], wake);
  table.addEventListener("pointerleave", wake);
  fillForm();
  onNavigation(() => {
    if (terms.match === fromUrl("match") && terms.show === fromUrl("show")) return;
    fillForm();
    parseUrl();
  });
  byId("query-form").addEventListener("submit", (event) => {
    event.preventDefault();
    pushUrl({ match: matchInput.value, show: showInput.value });
    parseUrl();
  });
}
