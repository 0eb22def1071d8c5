import { element } from "../dom.js";
import { formatDuration } from "../format.js";

/**
 * Lists times as bars, the longest first.
 * @param {HTMLElement} list @param {Map<string, number>} times in nanoseconds
 * @param {(name: string) => string} colourOf
 */
export function showRanking(list, times, colourOf) {
  const ranked = [...times].sort((a, b) => b[1] - a[1]).slice(0, 50);
  const items = ranked.map(([name, ns]) => {
    const bar = element("i");
    bar.style.width = `${(100 * ns) / (ranked[0][1] || 1)}%`;
    bar.style.background = colourOf(name);
    const label = element("span", { title: name }, name);
    return element(
      "li",
      {},
      label,
      element("div", {}, bar),
      element("small", {}, formatDuration(ns)),
    );
  });
  list.replaceChildren(...items);
}

/** @param {Iterable<[string, number]>} entries */
export function sumByName(entries) {
  /** @type {Map<string, number>} */
  const sums = new Map();
  for (const [name, value] of entries) sums.set(name, (sums.get(name) ?? 0) + value);
  return sums;
}
