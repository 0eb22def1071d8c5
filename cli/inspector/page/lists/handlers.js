// Lists the handlers, with what they have refused and thrown.

import { call } from "../api.js";
import { byId, setMessage, setText, typedById } from "../dom.js";
import { formatCount } from "../format.js";
import { showRows } from "../live_table.js";
import { poll } from "../poll.js";
import { world } from "../world.js";

const notice = byId("handlers-notice");

/** @param {SystemInfo} handler */
function rowOf({ name, enabled, refusals, lastRefusal, failures, lastFailure }) {
  const shutOut = world.status?.inputCrashes.some(({ type, refused }) => type === name && refused);
  const state = !enabled ? "off" : shutOut ? "shut out for crashes" : "on";
  const cells = [
    name,
    state,
    formatCount(refusals),
    lastRefusal,
    formatCount(failures),
    lastFailure,
  ];
  return { key: name, cells };
}

async function refresh() {
  const { systems } = await call("GetSchedule");
  const rows = systems.filter(({ phase }) => phase === "handlers").map(rowOf);
  showRows(typedById("handlers-table", HTMLTableElement), rows);
  const senders = (world.status?.senderCrashes ?? []).filter(({ suspended }) => suspended);
  const ids = senders.map(({ sender }) => sender).join(", ");
  setText(byId("handlers-suspended"), ids && `Senders suspended for crashes: ${ids}`);
  setMessage(notice, rows.length === 0 ? "This world has no handlers." : "");
  return 1000;
}

export function startHandlers() {
  poll(byId("handlers"), notice, refresh);
}
