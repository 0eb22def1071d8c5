import { call } from "../api.js";
import { systemColour, themeColour } from "../colours.js";
import { byId, typedById, setMessage, setText } from "../dom.js";
import { formatCount, formatDuration, niceStep } from "../format.js";
import { poll } from "../poll.js";
import { ResponsiveCanvas } from "../responsive_canvas.js";
import { subscribe, world } from "../world.js";
import { showRanking, sumByName } from "./ranking.js";

const maxTicks = 300;
const notice = byId("ticks-notice");
const view = new ResponsiveCanvas(typedById("ticks-canvas", HTMLCanvasElement), draw);
const colours = Object.fromEntries(
  ["line", "faint", "within-budget", "bad", "accent"].map((name) => [name, themeColour(name)]),
);

/** @type {TickReport[]} */
let reports = [];
let budget = 0;

const times = () => reports.map((report) => Number(report.durationNs));

/** @param {CanvasRenderingContext2D} context */
function draw(context) {
  if (reports.length === 0) return;
  const [left, top, bottom] = [56, 8, view.height - 18];
  const axisMax = Math.max(budget * 1.12, ...times());
  const yOf = (/** @type {number} */ ns) => Math.round(bottom - ((bottom - top) * ns) / axisMax);
  const gridline = (/** @type {number} */ ns, /** @type {string} */ colour) => {
    context.fillStyle = colour;
    context.fillRect(left, yOf(ns), view.width - left, 1);
  };
  const write = (/** @type {string} */ text, /** @type {number[]} */ [x, y], style = {}) => {
    Object.assign(context, { textAlign: "right", fillStyle: colours.faint }, style).fillText(
      text,
      x,
      y,
    );
  };

  for (let ns = 0; ns <= axisMax; ns += niceStep((axisMax * 28) / Math.max(28, bottom - top))) {
    gridline(ns, colours.line);
    write(formatDuration(ns), [left - 8, yOf(ns) + 4]);
  }
  const barWidth = (view.width - left) / maxTicks;
  times().forEach((ns, index) => {
    const height = Math.max(1, bottom - yOf(ns));
    const [from, to] = [index, index + 1].map((slot) => Math.round(left + slot * barWidth));
    context.fillStyle = ns > budget ? colours.bad : colours["within-budget"];
    context.fillRect(from, bottom - height, Math.max(1, to - from), height);
  });
  gridline(budget, colours.accent);
  write("budget", [view.width, yOf(budget) - 5], { fillStyle: colours.accent });
  write(`tick ${formatCount(reports[0].tick)}`, [left, view.height - 2], { textAlign: "left" });
  if (reports.length === maxTicks)
    write(formatCount(reports[maxTicks - 1].tick), [view.width, view.height - 2]);
}

function showFigures() {
  const sorted = times().sort((a, b) => a - b);
  const quantile = (/** @type {number} */ fraction) =>
    sorted.length > 0 ? formatDuration(sorted[Math.ceil(fraction * sorted.length) - 1]) : "–";
  const over = sorted.filter((ns) => ns > budget).length;
  setText(byId("ticks-median"), quantile(0.5));
  setText(byId("ticks-p99"), quantile(0.99));
  setText(byId("ticks-slowest"), quantile(1));
  setText(byId("ticks-budget"), formatDuration(budget));
  setText(byId("ticks-over"), `${over} of ${sorted.length}`);
  byId("ticks-over").classList.toggle("bad", over > 0);
}

function show() {
  showFigures();
  const means = reports.flatMap(({ systemNs }) =>
    Object.entries(systemNs).map(
      ([name, ns]) => /** @type {[string, number]} */ ([name, Number(ns) / reports.length]),
    ),
  );
  showRanking(byId("ticks-systems"), sumByName(means), systemColour);
  view.invalidate();
}

async function refresh() {
  const { timeline } = world;
  const { ticks } = await call("Ticks", { tick: reports.at(-1)?.tick ?? "0" });
  if (timeline !== world.timeline || !world.status) return 0;
  budget = 1e9 / world.status.tickRate;
  reports = [...reports, ...ticks].slice(-maxTicks);
  if (ticks.length > 0 || reports.length === 0) show();
  const waiting = world.status.paused
    ? "The world is paused. Step or resume to time its ticks."
    : "Waiting for a tick.";
  setMessage(notice, reports.length === 0 ? waiting : "");
  return 250;
}

export function startTicks() {
  subscribe(["restart"], () => (reports = []));
  subscribe(["write"], poll(byId("ticks"), notice, refresh));
}
