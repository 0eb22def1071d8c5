// Lists the members of this world's cluster, and the other worlds that it exchanges messages with.

import { call, codeOf } from "../api.js";
import { byId, setMessage, setText, typedById } from "../dom.js";
import { formatCount } from "../format.js";
import { showRows } from "../live_table.js";
import { poll } from "../poll.js";

/** @param {(string | false)[]} parts */
const sentence = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {ClusterMember} member @param {Cluster} cluster */
function memberRow({ id, address, role, connected, syncedRevision, lagSeconds }, cluster) {
  // Only a leader knows how far the others are behind.
  const leader = cluster.members.find((member) => member.role === "ROLE_LEADER");
  const knowsLag = connected && leader?.id === cluster.self && id !== cluster.self;
  const cells = [
    address,
    role.replace("ROLE_", "").replace("_", " ").toLowerCase(),
    id === cluster.self ? "this daemon" : connected ? "connected" : "no link",
    connected ? formatCount(syncedRevision) : "",
    knowsLag ? `${lagSeconds.toFixed(2)} s` : "",
  ];
  return { key: id, cells };
}

/** @param {Cluster | undefined} cluster */
function showCluster(cluster) {
  const rows = cluster?.members.map((member) => memberRow(member, cluster)) ?? [];
  showRows(typedById("cluster-table", HTMLTableElement), rows);
  const failure = cluster?.coordinatorFailure ?? "";
  setText(
    byId("cluster-summary"),
    cluster
      ? sentence(
          `Epoch ${cluster.epoch}`,
          cluster.problem,
          failure && `no answer from the coordinator: ${failure}`,
        )
      : "This world has no standbys. --cluster gives it some.",
  );
}

/** @param {OtherWorld} other */
function worldRow({
  name,
  address,
  sending,
  receiving,
  waiting,
  oldestSeconds,
  mismatched,
  error,
}) {
  const cells = [
    name,
    address,
    sentence(sending && "sending", receiving && "receiving") || "no link",
    waiting === "0" ? "0" : `${formatCount(waiting)}, for ${oldestSeconds.toFixed(1)} s`,
    sentence(mismatched && "wiped or restored", error),
  ];
  return { key: name, cells };
}

/** @param {Responses["ListWorlds"]} response */
function showWorlds({ name, suspended, worlds, omitted }) {
  showRows(typedById("worlds-table", HTMLTableElement), worlds.map(worldRow));
  const summary = sentence(
    `This is the world ${name}`,
    suspended && `suspended: ${suspended}`,
    omitted !== "0" && `${formatCount(omitted)} more worlds are not listed`,
  );
  setMessage(byId("worlds-summary"), name && summary);
}

async function refresh() {
  showCluster(
    await call("GetCluster").catch((error) => {
      if (codeOf(error) !== "FAILED_PRECONDITION") throw error;
      return undefined;
    }),
  );
  showWorlds(await call("ListWorlds"));
  setMessage(byId("cluster-notice"));
  return 1000;
}

export function startCluster() {
  poll(byId("cluster"), byId("cluster-notice"), refresh);
}
