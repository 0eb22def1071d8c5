// Lists the players' sessions, in order of account.

import { call, codeOf } from "../api.js";
import { byId, setMessage, setText, typedById } from "../dom.js";
import { formatCount, formatShare } from "../format.js";
import { entityCell, showRows } from "../live_table.js";
import { poll } from "../poll.js";

const notice = byId("players-notice");
const limit = 100;

/** @param {Session} session */
function rowOf({ account, entity, connected, address, seconds, sequence }) {
  const state = `${connected ? "connected" : "away"} for ${formatCount(Math.round(seconds))} s`;
  const cells = [account, entityCell(entity) || "spectator", state, address, formatCount(sequence)];
  return { key: account, cells };
}

async function refresh() {
  const { sessions, matched } = await call("ListSessions", { limit }).catch((error) => {
    if (codeOf(error) !== "PERMISSION_DENIED") throw error;
    throw new Error("This token may not list the players, since that shows their addresses.");
  });
  showRows(typedById("players-table", HTMLTableElement), sessions.map(rowOf));
  setText(byId("players-count"), formatShare(sessions.length, matched, "player", "players"));
  setMessage(notice, sessions.length === 0 ? "Nobody is playing." : "");
  return 1000;
}

export function startPlayers() {
  poll(byId("players"), notice, refresh);
}
