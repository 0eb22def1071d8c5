// Finds entities by any text that they hold.

import { errorMessage } from "../api.js";
import { byId, setMessage, setText, typedById } from "../dom.js";
import { formatCount, formatCountWithNoun } from "../format.js";
import { showRows } from "../live_table.js";
import { fromUrl, onNavigation, pushUrl } from "../url.js";
import { subscribe } from "../world.js";
import { scanTexts } from "./scan.js";
import { hitsIn } from "./texts.js";

/** @import { LiveRow } from "../live_table.js" */
/** @import { Hit } from "./texts.js" */

const limit = 100;
const input = typedById("search-text", HTMLInputElement);
const table = typedById("search-table", HTMLTableElement);
const [notice, count] = [byId("search-notice"), byId("search-count")];

/** The latest search. An earlier one stops when it sees that it has been replaced. */
let current = { wanted: "" };

/** Shows a long text from just before the match. @param {Hit} hit @param {string} wanted */
function rowOf({ entity, path, text }, wanted) {
  const start = Math.max(0, text.toLowerCase().indexOf(wanted) - 30);
  const excerpt = `${start > 0 ? "…" : ""}${text.slice(start, start + 200)}`;
  return { key: `${entity} ${path}`, cells: [{ entity }, path, excerpt] };
}

/** @param {{wanted: string}} search */
async function run(search) {
  const wanted = search.wanted.toLowerCase();
  const passes = (/** @type {string} */ text) => text.toLowerCase().includes(wanted);
  /** @type {Map<string, LiveRow>} */
  const rows = new Map();
  let [read, tooLarge] = [0, 0];
  for await (const batch of scanTexts()) {
    if (search !== current) return;
    for (const hit of batch.tables.flatMap((each) => [...hitsIn(each, passes)])) {
      const row = rowOf(hit, wanted);
      if (rows.size < limit) rows.set(row.key, row);
    }
    [read, tooLarge] = [read + batch.entities, tooLarge + batch.tooLarge];
    showRows(table, [...rows.values()]);
    setText(count, `searching, ${formatCount(read)} read`);
    if (rows.size === limit) break;
  }
  if (search !== current) return;
  setText(
    count,
    `${rows.size === limit ? "first " : ""}${formatCountWithNoun(rows.size, "match", "matches")}`,
  );
  const skipped = `Not searched, as over 4 MiB: ${formatCountWithNoun(tooLarge, "value", "values")}.`;
  setMessage(notice, tooLarge > 0 ? skipped : rows.size === 0 ? "No entity holds that text." : "");
}

function searchFromUrl() {
  const search = (current = { wanted: fromUrl("search") });
  showRows(table, []);
  setText(count, search.wanted && "searching");
  setMessage(notice);
  if (!search.wanted) return;
  run(search).catch((error) => {
    if (search !== current) return;
    setText(count, "");
    setMessage(notice, errorMessage(error));
  });
}

export function startSearch() {
  input.value = fromUrl("search");
  subscribe(["restart"], searchFromUrl);
  onNavigation(() => {
    if (fromUrl("search") === current.wanted) return;
    input.value = fromUrl("search");
    searchFromUrl();
  });
  byId("search-form").addEventListener("submit", (event) => {
    event.preventDefault();
    pushUrl({ search: input.value.trim() });
    searchFromUrl();
  });
}
