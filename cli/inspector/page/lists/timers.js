// Lists the timers that are due first.

import { call } from "../api.js";
import { byId, setMessage, setText, typedById } from "../dom.js";
import { formatShare } from "../format.js";
import { entityCell, showRows } from "../live_table.js";
import { poll } from "../poll.js";
import { world } from "../world.js";

const notice = byId("timers-notice");
const maxValueLength = 200;

/** @param {number | string} ticks */
const secondsOf = (ticks) => `${(Number(ticks) / (world.status?.tickRate ?? 1)).toFixed(2)} s`;

/** @param {Timer} timer @param {Stamp} stamp */
function rowOf({ id, type, dueTick, periodTicks, owner, value, omitted }, stamp) {
  const text = omitted ? "too large" : JSON.stringify(value ?? {});
  const ticks = Number(dueTick) - Number(stamp.tick);
  const cells = [
    id,
    type,
    ticks > 0 ? secondsOf(ticks) : "held",
    periodTicks === "0" ? "" : secondsOf(periodTicks),
    entityCell(owner),
    text.length > maxValueLength ? `${text.slice(0, maxValueLength)}…` : text,
  ];
  return { key: id, cells };
}

async function refresh() {
  const { stamp, timers, matched } = await call("ListTimers");
  const rows = timers.map((timer) => rowOf(timer, stamp));
  showRows(typedById("timers-table", HTMLTableElement), rows);
  setText(byId("timers-count"), formatShare(timers.length, matched, "timer", "timers"));
  setMessage(notice, timers.length === 0 ? "No timer is waiting." : "");
  return 1000;
}

export function startTimers() {
  poll(byId("timers"), notice, refresh);
}
