// Lists the timers that are due first.

import { call } from "./api.js";
import { byId, element, rebuild, setMessage, setText, typedById } from "./dom.js";
import { formatCount, formatCountWithNoun } from "./format.js";
import { poll } from "./poll.js";
import { select, world } from "./world.js";

const table = typedById("timers-table", HTMLTableElement);
const notice = byId("timers-notice");
const maxValueLength = 200;

/** @param {number | string} ticks */
const secondsOf = (ticks) => `${(Number(ticks) / (world.status?.tickRate ?? 1)).toFixed(2)} s`;

/** @param {Timer} timer */
function rowOf({ id, type, periodTicks, owner, value, omitted }) {
  const link = element("button", { className: "link", onclick: () => select(owner) }, owner);
  const text = omitted ? "too large" : JSON.stringify(value ?? {});
  const cells = [
    type,
    "",
    periodTicks === "0" ? "" : secondsOf(periodTicks),
    owner === "0" ? "" : link,
    text.length > maxValueLength ? `${text.slice(0, maxValueLength)}…` : text,
  ];
  const heading = element("th", { scope: "row" }, id);
  return element("tr", {}, heading, ...cells.map((cell) => element("td", {}, cell)));
}

async function refresh() {
  const { stamp, timers, matched } = await call("ListTimers");
  const body = table.tBodies[0];
  rebuild(body, [stamp.timeline, stamp.schemaVersion, timers.map(({ id }) => id)], () =>
    timers.map(rowOf),
  );
  timers.forEach(({ dueTick }, index) => {
    const ticks = Number(dueTick) - Number(stamp.tick);
    setText(body.rows[index].cells[2], ticks > 0 ? secondsOf(ticks) : "held");
  });
  table.hidden = timers.length === 0;
  const all = formatCountWithNoun(matched, "timer", "timers");
  const count =
    timers.length < Number(matched) ? `The first ${formatCount(timers.length)} of ${all}` : all;
  setText(byId("timers-count"), timers.length === 0 ? "" : count);
  setMessage(notice, timers.length === 0 ? "No timer is waiting." : "");
  return 1000;
}

export function startTimers() {
  poll(byId("timers"), notice, refresh);
}
