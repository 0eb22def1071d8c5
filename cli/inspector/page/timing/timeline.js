import { call } from "../api.js";
import { byId, typedById, setMessage, setText } from "../dom.js";
import { formatCount, formatDuration } from "../format.js";
import { poll } from "../poll.js";
import { subscribe, world } from "../world.js";
import { colourOf, showLanes } from "./lanes.js";
import { showRanking, sumByName } from "./ranking.js";

/** @import { TracedTick } from "./lanes.js" */

const tickSelector = typedById("timeline-tick", HTMLSelectElement);
const zoom = typedById("timeline-zoom", HTMLInputElement);
const save = typedById("timeline-save", HTMLAnchorElement);
const notice = byId("timeline-notice");

/** The traced ticks, with the slowest first. @type {TracedTick[]} */
let ticks = [];
/** Once the user has chosen the latest tick, every new trace opens on its latest tick. */
let followsLatest = false;
let refreshAsked = false;

/**
 * Splits a trace into ticks. The trace format shows each tick as one process.
 * @param {string} json
 */
function readTrace(json) {
  /** @type {TraceEvent[]} */
  const events = JSON.parse(json).traceEvents.filter(
    (/** @type {TraceEvent} */ event) => event.ph === "X",
  );
  return events
    .filter(({ cat }) => cat === "tick")
    .sort((a, b) => b.dur - a.dur)
    .map((tick) => ({
      tick,
      spans: events.filter(({ pid, cat }) => pid === tick.pid && cat !== "tick"),
    }));
}

function show() {
  const traced = ticks.at(tickSelector.selectedIndex);
  const spans = traced?.spans ?? [];
  const colours = new Map(spans.map((span) => [span.name, colourOf(span)]));
  const totals = sumByName(spans.map(({ name, dur }) => [name, dur * 1e3]));
  showRanking(byId("timeline-totals"), totals, (name) => colours.get(name) ?? "");
  byId("timeline-scroll").hidden = save.hidden = tickSelector.disabled = !traced;
  if (traced) showLanes(traced, world.status?.workers ?? 1, 2 ** zoom.valueAsNumber);
  else setText(byId("timeline-detail"), "");
}

/** A trace is not refreshed until the user asks, so that it does not change while being studied. */
async function refresh() {
  if (ticks.length > 0 && !refreshAsked) return Infinity;
  refreshAsked = false;
  const { json } = await call("GetTrace");
  ticks = readTrace(json);
  tickSelector.replaceChildren(
    ...ticks.map(({ tick: { args, dur } }) => {
      const latest = args.kind === "latest";
      const label = `Tick ${formatCount(args.tick ?? 0)}: ${formatDuration(dur * 1e3)}${latest ? " (latest)" : ""}`;
      return new Option(label, undefined, false, latest && followsLatest);
    }),
  );
  URL.revokeObjectURL(save.href);
  save.href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
  show();
  setMessage(notice, ticks.length === 0 ? "No tick has run yet. Step or resume the world." : "");
  return ticks.length === 0 ? 500 : Infinity;
}

function rescale() {
  const box = byId("timeline-scroll");
  const centre = (box.scrollLeft + box.clientWidth / 2) / box.scrollWidth;
  show();
  box.scrollLeft = centre * box.scrollWidth - box.clientWidth / 2;
}

export function startTimeline() {
  const wake = poll(byId("timeline"), notice, refresh);
  subscribe(["write"], wake);
  byId("timeline-refresh").addEventListener("click", () => {
    refreshAsked = true;
    wake();
  });
  tickSelector.addEventListener("change", () => {
    followsLatest = ticks[tickSelector.selectedIndex].tick.args.kind === "latest";
    show();
  });
  zoom.addEventListener("input", rescale);
}
