// Usage: node cost.js [SECONDS]
// Measures what one world costs: empty, with idle links, and as outpost with its bots and with
// players. Then measures the bytes of a hand-off. docs/scaling-out.md has the method.

import assert from "node:assert/strict";
import { readdir, readFile, stat } from "node:fs/promises";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { decodeMessage, encodeAcknowledge } from "../../clients/typescript/dist/protocol/index.js";
import { loopback, nextPort } from "../cluster/harness/network.js";
import { build, defer, root, run, scratchFolder } from "../players/harness/index.js";
import { RawConnection, startDaemon, until } from "../players/harness/index.js";
import { traffic } from "../players/harness/traffic.js";

const [seconds = 8] = process.argv.slice(2).map(Number);
const empty = ["--plugin", "traders", "--set", "traders.count=0"];
const outpost = ["--config", `${root}/config/outpost.toml`];
const stepsPerSecond = 30;

const total = async (values) => (await Promise.all(values)).reduce((sum, value) => sum + value, 0);

async function startWorld(t, flags) {
  const data = await scratchFolder(t);
  const start = performance.now();
  const daemon = await startDaemon(t, [...flags, "--workers", "1", "--data-dir", data]);
  return Object.assign(daemon, { data, startMs: performance.now() - start });
}

/** Starts a world and `count` neighbours, and waits until it is connected to each in both ways. */
async function startLinked(t, flags, count) {
  const [hub, ...others] = Array.from({ length: count + 1 }, (_, i) => ({
    name: `world-${i}`,
    address: `${loopback.host}:${nextPort()}`,
  }));
  const start = ({ name, address }, known) => {
    const list = known.map((world) => `${world.name}=${world.address}`).join();
    return startWorld(t, [...flags, "--world-name", name, "--listen", address, "--worlds", list]);
  };
  const neighbours = await Promise.all(others.map((world) => start(world, [hub])));
  const world = await start(hub, others);
  await until(async () =>
    (await world.json("worlds")).worlds.every((w) => w.sending && w.receiving),
  );
  return [world, ...neighbours];
}

async function storedBytes({ data }) {
  const files = await readdir(data, { recursive: true });
  return total(files.map(async (file) => (await stat(`${data}/${file}`)).size));
}

async function sample(world) {
  const read = (file) => readFile(`/proc/${world.pid}/${file}`, "utf8");
  const threads = await readdir(`/proc/${world.pid}/task`);
  const busyNs = threads.map((id) => read(`task/${id}/schedstat`).then(parseInt, () => 0));
  return {
    cpu: (await total(busyNs)) / 1e9,
    threads: threads.length,
    resident: 1024 * Number(/VmRSS:\s*(\d+)/.exec(await read("status"))[1]),
    stored: await storedBytes(world),
    ...(await traffic(world)),
  };
}

async function costOf(world) {
  await sleep(1000);
  const before = await sample(world);
  await sleep(seconds * 1000);
  const after = await sample(world);
  const rate = (of) => (after[of] - before[of]) / (after.seconds - before.seconds);
  const round = (value) => Number(value.toPrecision(3));
  return {
    "memory, MB": round(after.resident / 1e6),
    "CPU, %": round(100 * rate("cpu")),
    threads: after.threads,
    "journal, kB/s": round(rate("stored") / 1e3),
    "network, kB/s": round(rate("bytes") / 1e3),
    "packets/s": round(rate("packets")),
    "start, ms": round(world.startMs),
  };
}

/** It leaves its frames undecoded, since decoding them would take more CPU time than the daemon. */
async function joinPlayer(t, world) {
  const connection = await RawConnection.join(t, world.url);
  let [sent, settled] = [0, 0];
  connection.socket.removeAllListeners("message").on("message", (message) => {
    for (const record of decodeMessage(message)) settled = record.through ?? settled;
  });
  return {
    connection,
    step: (to) => connection.send(encodeAcknowledge(settled), connection.input(++sent, "Step", to)),
  };
}

/** Each player walks without a break, and turns at random about once a second. */
async function costWithPlayers(t, count) {
  const world = await startWorld(t, outpost);
  const players = [];
  while (players.length < count) players.push(await joinPlayer(t, world));
  const axis = () => Math.floor(3 * Math.random()) - 1;
  const headings = [];
  let [steps, walking] = [0, true];
  const start = performance.now();
  const walk = (async () => {
    for (; walking; ++steps) {
      await sleep(Math.max(0, start + (1000 * steps) / stepsPerSecond - performance.now()));
      players.forEach((player, i) => {
        if (Math.random() < 1 / stepsPerSecond) headings[i] = undefined;
        headings[i] ??= { x: axis() || 1, y: axis() };
        player.step(headings[i]);
      });
    }
  })();
  defer(t, async () => {
    walking = false;
    await walk;
  });
  const cost = await costOf(world);
  const due = (stepsPerSecond * (performance.now() - start)) / 1000;
  assert.ok(steps >= 0.95 * due, "the players fell behind, so the machine is too busy");
  for (const { connection } of players) assert.equal(connection.ending, undefined);
  return cost;
}

/** The load's own connections have closed by the end, so only the links' bytes are counted. */
async function bytesOfHandOff(t) {
  const worlds = await startLinked(t, ["--plugin", "traders", "--set", "traders.count=200"], 1);
  const [first, second] = worlds.map((world) => world.addresses.grpc);
  const stored = () => total(worlds.map(storedBytes));
  const before = { stored: await stored(), ...(await traffic(worlds[0])) };
  const words = `handoffs --target ${first} --second-target ${second} --seconds ${seconds}`;
  const load = [...words.split(" "), "--json", "--no-timing-gates"];
  const count = JSON.parse(await run(`${build}/bin/orrery-load`, load)).journeys_audited;
  const link = ((await traffic(worlds[0])).bytes - before.bytes) / count;
  const journals = ((await stored()) - before.stored) / count;
  return `${link.toFixed(0)} bytes on the link, and ${journals.toFixed(0)} in the two journals`;
}

const rows = {
  empty: async (t) => costOf(await startWorld(t, empty)),
  "empty, 8 links": async (t) => costOf((await startLinked(t, empty, 8))[0]),
  "outpost, its bots": async (t) => costOf(await startWorld(t, outpost)),
  "outpost, 20 players": (t) => costWithPlayers(t, 20),
  "outpost, 200 players": (t) => costWithPlayers(t, 200),
};

// The harness ends its programs with a test, so each row runs as one.
test("the cost of a world", async (t) => {
  const table = {};
  for (const [name, measure] of Object.entries(rows)) {
    await t.test(name, async (row) => void (table[name] = await measure(row)));
  }
  console.table(table);
  console.log(`A hand-off: ${await bytesOfHandOff(t)}`);
});
