// Usage: node measure.js [ENTITIES [FAILOVERS]]
// Measures what a standby costs, and how long writes stop when the leader changes, on the plugin
// `million`. docs/performance.md has the method.

import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { struct } from "../players/harness/api.js";
import { until } from "../players/harness/index.js";
import { traffic } from "../players/harness/traffic.js";
import { Cluster } from "./harness/cluster.js";
import { emit } from "./harness/writes.js";

const [entities = 1_000_000, failovers = 5] = process.argv.slice(2).map(Number);
const [turns, callsPerTurn] = [2, 200];
const entity = `${2 ** 32}`;

const update = (member, options) =>
  member.call("Update", { entities: [entity], set: { Mass: struct({ value: 1 }) }, options });
const writes = { Update: update, Emit: (member) => emit(member, "Steer", { entity, x: 1, z: 0 }) };
const list = (times) => `${times.map((ms) => ms.toFixed(0)).join(", ")} ms`;

async function timeOf(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

async function acknowledgements(cluster, leader, standby) {
  const samples = {};
  for (let turn = 0; turn < 2 * turns; ++turn) {
    await (standby.running ? standby.stop() : standby.start());
    await cluster.settled();
    for (const [name, write] of Object.entries(writes)) {
      const times = (samples[`${name}, ${standby.running ? "with a standby" : "alone"}`] ??= []);
      for (let call = 0; call < callsPerTurn; ++call) {
        // So that calls arrive at every moment of a tick.
        await sleep((Math.random() * 1000) / 60);
        times.push(await timeOf(() => write(leader)));
      }
    }
  }
  for (const [name, times] of Object.entries(samples).sort()) {
    times.sort((a, b) => a - b);
    const at = (share) => times[Math.ceil(share * times.length) - 1].toFixed(2);
    console.log(`${name}: median ${at(0.5)} ms, p99 ${at(0.99)} ms`);
  }
}

async function idleTraffic(standby) {
  const before = await traffic(standby.daemon);
  await sleep(4000);
  const after = await traffic(standby.daemon);
  const rate = (of) => ((after[of] - before[of]) / (after.seconds - before.seconds)).toFixed(0);
  console.log(`An idle standby: ${rate("bytes")} bytes in ${rate("packets")} packets a second`);
}

/** Writes without a break while `change` moves the lead. Gives the longest gap, and the whole. */
async function writeThrough(cluster, change) {
  const old = await cluster.settled();
  const other = cluster.members.find((member) => member !== old);
  const [series, acknowledged] = [performance.now(), []];
  let [member, changing, changedAt, resumedAt] = [old];
  while (!resumedAt || performance.now() < resumedAt + 500) {
    if (acknowledged.length >= 20 && !changing) {
      changedAt = performance.now();
      changing = change(old);
    }
    try {
      await update(member, { requestId: `${series} ${acknowledged.length}` });
      acknowledged.push(performance.now());
      if (member === other) resumedAt ??= performance.now();
    } catch (error) {
      if (error.status !== "UNAVAILABLE") throw error;
      member = other;
      await sleep(5);
    }
  }
  await changing;
  const gaps = acknowledged.slice(1).map((time, i) => time - acknowledged[i]);
  if (!old.running) old.start();
  await cluster.settled();
  return { gap: Math.max(...gaps), whole: resumedAt - changedAt };
}

async function repeat(measurement) {
  const times = [];
  while (times.length < failovers) times.push(await measurement());
  return list(times);
}

async function measure(cluster) {
  const flags = ["--plugin", "million", "--set", `million.entities=${entities}`];
  const [leader] = await cluster.start(1, flags);
  const standby = cluster.add(flags);
  const fetching = [
    await timeOf(() => standby.start().daemon.ready),
    await timeOf(() => until(() => leader.log().includes("is in sync"))),
  ];
  console.log(`Fetching the world, and then getting in sync: ${list(fetching)}`);
  await idleTraffic(standby);
  await acknowledgements(cluster, leader, standby);
  if (failovers === 0) return;
  const switchover = async () => (await writeThrough(cluster, (old) => old.call("Switchover"))).gap;
  console.log(`The longest gap in a switchover: ${await repeat(switchover)}`);
  const kill = async () => (await writeThrough(cluster, (old) => old.kill())).whole;
  console.log(`From kill -9 to the next acknowledgement: ${await repeat(kill)}`);
}

test(`a standby of ${entities} entities`, async (t) =>
  Object.assign(await Cluster.create(t), { variables: {} }).explain(measure));
