// Draws one tick's jobs, on a lane for each worker.

import { systemColour, themeColour } from "../colours.js";
import { byId, element, setText } from "../dom.js";
import { formatCount, formatCountWithNoun, formatDuration, niceStep } from "../format.js";

/** @typedef {{tick: TraceEvent, spans: TraceEvent[]}} TracedTick */

const maxSpans = 4000;
const overheadColour = themeColour("overhead");

/** Flushes and capture belong to no system, so they share one colour. @param {TraceEvent} span */
export const colourOf = (span) => (span.cat === "job" ? systemColour(span.name) : overheadColour);

/** @param {TraceEvent} span */
function describe({ name, cat, ts, dur, args }) {
  const parts = [
    name,
    args.phase ?? cat,
    `${formatDuration(dur * 1e3)} from ${formatDuration(ts * 1e3)}`,
  ];
  const noun = args.phase === "handlers" ? "transaction" : "row";
  if (args.rows) parts.push(formatCountWithNoun(args.rows, noun, `${noun}s`));
  return parts.join(" · ");
}

/** @param {HTMLElement} node @param {number} fraction of the tick */
function place(node, fraction) {
  node.style.left = `${100 * fraction}%`;
  return node;
}

/** @param {TraceEvent} span @param {number} tickDuration */
function blockOf(span, tickDuration) {
  const block = element("span", { className: "span" }, span.name);
  block.style.width = `${(100 * span.dur) / tickDuration}%`;
  block.style.background = colourOf(span);
  block.addEventListener("pointerenter", () => setText(byId("timeline-detail"), describe(span)));
  return place(block, span.ts / tickDuration);
}

/** @param {number} tickDuration in microseconds @param {number} zoom */
function rulerOf(tickDuration, zoom) {
  const step = niceStep(tickDuration / (8 * zoom));
  const marks = Array.from({ length: Math.ceil(tickDuration / step - 0.4) }, (_, index) => {
    const label =
      tickDuration >= 1e3
        ? `${Number(((index * step) / 1e3).toPrecision(6))} ms`
        : `${Number((index * step).toPrecision(6))} µs`;
    return place(element("small", {}, label), (index * step) / tickDuration);
  });
  return element("div", { className: "lane ruler" }, element("h3"), element("div", {}, ...marks));
}

/** @param {TracedTick} traced @param {number} workers @param {number} zoom */
export function showLanes({ tick, spans }, workers, zoom) {
  const tickDuration = tick.dur || 1;
  // The longest spans come first, so that a nested span is drawn over its parent.
  const shown = [...spans].sort((a, b) => b.dur - a.dur).slice(0, maxSpans);
  const lanes = Array.from({ length: workers }, (_, worker) => {
    const blocks = shown
      .filter(({ args }) => args.worker === worker)
      .map((span) => blockOf(span, tickDuration));
    return element(
      "div",
      { className: "lane" },
      element("h3", {}, `Worker ${worker}`),
      element("div", {}, ...blocks),
    );
  });
  const box = byId("timeline-lanes");
  box.style.width = `${100 * zoom}%`;
  box.replaceChildren(rulerOf(tickDuration, zoom), ...lanes);
  const all = spans.length + (tick.args.spans_left_out ?? 0);
  const cut =
    shown.length < all ? `, of which the longest ${formatCount(shown.length)} are drawn` : "";
  setText(
    byId("timeline-detail"),
    `${formatCountWithNoun(all, "span", "spans")}${cut}. Point at one for its figures.`,
  );
}
