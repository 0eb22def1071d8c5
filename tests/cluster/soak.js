// Usage: [SEED=N] node soak.js [MINUTES [PLAYERS]]
// Players come and go on a leader and a standby, through reloads and changes of leader. The run fails
// on any mismatch, and unless both daemons end level by the rule in harness/usage.js.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { build, eventually, run, writePlayground } from "../players/harness/index.js";
import { makeLogin } from "../players/harness/login.js";
import { readWorld } from "../players/harness/model.js";
import { seededRandom } from "../players/harness/random.js";
import { makeAccess } from "./harness/access.js";
import { Cluster } from "./harness/cluster.js";
import { Crowd } from "./harness/crowd.js";
import { loopback } from "./harness/network.js";
import { trends, usageOf } from "./harness/usage.js";

const [minutes = 20, players = 12] = process.argv.slice(2).map(Number);
assert.ok(minutes > 0 && Number.isInteger(players) && players > 0, "give MINUTES and PLAYERS");

const rounds = 40;
const roundMs = (minutes * 60_000) / rounds;
// The leader changes early, so that both windows see the same processes in the same roles. The
// windows are half the run apart, and each has two reloads.
const [failoverRound, switchoverRound] = [4, 8];
const windowsOf = (samples) => [samples.slice(12, 20), samples.slice(32, 40)];

class Soak {
  #reloads = 0;
  #accessFlags;

  async start(cluster) {
    const { t, folder } = (this.cluster = cluster);
    const access = await makeAccess(t, [loopback]);
    const [cert, key] = [access.files["--tls-cert"], access.files["--tls-key"]];
    await writeFile(`${folder}/admin.token`, access.token, { mode: 0o600 });
    this.#accessFlags = ["--tls-ca", cert, "--token-file", `${folder}/admin.token`];
    const login = await makeLogin(folder);
    await writePlayground((this.plugin = `${folder}/playground.so`), "plain");
    const flags = [
      ...["--plugin", this.plugin, ...login.flags],
      ...["--players-tls-cert", cert, "--players-tls-key", key],
      ...["--tick-rate", "30", "--players-frame-rate", "10"],
      ...["--snapshot-seconds", `${Math.ceil(roundMs / 3000)}`],
    ];
    // The default takes hours to fill, and would look like a leak until then. A reload sends the
    // plugin this way, so it must still fit.
    cluster.variables.ORRERY_LIMITS_BACKLOG_BYTES = "2MiB";
    for (const member of [cluster.add(flags, { access }), cluster.add(flags, { access })]) {
      member.url = `wss://${member.playersAddress}`;
      member.start();
      this.leader = await cluster.settled();
    }
    const urls = cluster.members.map(({ url }) => url);
    const random = seededRandom(process.env.SEED ?? "1");
    this.crowd = new Crowd(t, { size: players, urls, ca: access.ca, login, random });
  }

  ctl = (...words) => {
    const flags = ["--target", this.leader.address, ...this.#accessFlags];
    return run(`${build}/bin/orreryctl`, [...flags, ...words]);
  };

  json = async (...words) => JSON.parse(await this.ctl("--json", ...words));

  /** Each build has another schema than the last. */
  async reload() {
    await writePlayground(this.plugin, ++this.#reloads % 2 ? "extended" : "plain");
    await this.ctl("reload", "playground");
  }

  async failover() {
    this.crowd.mayBeStale = true;
    await this.leader.kill();
    await this.cluster.settled();
    this.leader.start();
    await this.#followNewLeader();
  }

  async switchover() {
    await eventually(() => this.leader.call("Switchover"));
    await this.#followNewLeader();
  }

  async #followNewLeader() {
    const leader = await this.cluster.settled(this.cluster.members);
    assert.notEqual(leader.name, this.leader.name);
    this.leader = leader;
  }

  /** Plays until the time `end`, with the method `event` halfway, and then checks the world. */
  async round(end, event) {
    await this.ctl("set", "Backstage.moving=true");
    let over = false;
    const reach = (time) => sleep(Math.max(time - performance.now(), roundMs / 4));
    const direct = async () => {
      await reach(end - roundMs / 2);
      if (event) await this[event]();
      await reach(end);
    };
    await Promise.all([this.crowd.play(() => over), direct().finally(() => (over = true))]);
    this.crowd.mayBeStale = false;
    await this.ctl("set", "Backstage.moving=false");
    await this.#checkPlayers();
    await this.#checkMembers();
  }

  async #checkPlayers() {
    const departed = await this.crowd.check(await readWorld(this));
    // The playground keeps every account and logs every visit, so the world itself would grow.
    if (departed.length > 0) await this.ctl("despawn", ...departed);
    await this.ctl("set", "Backstage.log=[]");
  }

  async #checkMembers() {
    const { cluster, leader } = this;
    assert.equal((await cluster.settled(cluster.members)).name, leader.name, "the leader");
    await cluster.assertSameWorld();
    await leader.call("Resume");
    // A standby that diverges fetches the world afresh, after which the hashes are equal again.
    for (const member of cluster.members) {
      assert.equal(await member.metric("cluster_divergences_total"), 0, "divergences");
      assert.doesNotMatch(member.log(), /diverge|another result/);
    }
  }
}

function eventOf(round) {
  if (round === failoverRound) return "failover";
  if (round === switchoverRound) return "switchover";
  return round % 4 === 2 ? "reload" : undefined;
}

async function runSoak(cluster) {
  const soak = new Soak();
  await soak.start(cluster);
  const [start, samples] = [performance.now(), []];
  for (let round = 1; round <= rounds; ++round) {
    await soak.round(start + round * roundMs, eventOf(round));
    samples.push(await Promise.all(cluster.members.map(usageOf)));
    console.log(round, eventOf(round) ?? "play", JSON.stringify(samples.at(-1)));
  }
  const rows = cluster.members.flatMap((member, index) => {
    const role = member === soak.leader ? "leader" : "standby";
    const windows = windowsOf(samples.map((all) => all[index]));
    return trends(...windows).map((row) => ({ role, ...row }));
  });
  console.table(rows);
  // A standby that has followed for the whole run must still be able to take over.
  await soak.round(performance.now() + roundMs, "failover");
  console.log("No mismatch:", soak.crowd.counts);
  const grown = rows.filter(({ level }) => !level).map(({ role, measure }) => `${role} ${measure}`);
  assert.equal(grown.length, 0, `not level: ${grown.join(", ")}`);
}

test(`${players} players for ${minutes} minutes`, async (t) =>
  (await Cluster.create(t)).explain(runSoak));
