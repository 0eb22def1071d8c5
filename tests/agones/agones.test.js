// The real daemon, beside a mock of Agones's sidecar.

import assert from "node:assert/strict";
import { rm, writeFile } from "node:fs/promises";
import { describe, test } from "node:test";

import {
  build,
  eventually,
  join,
  launchDaemon,
  run,
  scratchFolder,
  startDaemon,
  startPlayground,
  until,
} from "../players/harness/index.js";
import { Sidecar } from "./sidecar.js";

const duel = ["--plugin", `${build}/tests/agones/duel.so`];
/** More polls than there are between two health pings, or in a match's quiet time. */
const aWhile = 12;

const startMatch = (t, sidecar, ...flags) => startDaemon(t, [...duel, ...flags], sidecar.variables);
const startLobby = (t, ...flags) => startDaemon(t, [...duel, "--world-name", "lobby", ...flags]);
const reaches = (sidecar, state) => until(() => sidecar.state === state);
const logs = (daemon, pattern) => eventually(() => assert.match(daemon.log(), pattern));
const resourceOf = async (daemon, name) => (await daemon.json("get", name)).resources[name];
const tallyOf = (daemon) => resourceOf(daemon, "Tally");
const allocationsOf = async (daemon) => (await tallyOf(daemon)).allocations.length;

async function failedMetric(daemon) {
  const page = await (await fetch(`http://${daemon.addresses.metrics}/metrics`)).text();
  return Number(/^orrery_agones_failed (\d)/m.exec(page)[1]);
}

async function sendsHealth(sidecar) {
  const before = sidecar.calls.health;
  await until(() => sidecar.calls.health >= before + 2);
}

const stopsHealth = (sidecar) =>
  until(async () => {
    const before = sidecar.calls.health;
    await sidecar.polls(aWhile);
    return sidecar.calls.health === before;
  });

async function staysUp(sidecar) {
  await sidecar.polls(aWhile);
  assert.equal(sidecar.calls.shutdown, 0);
}

/** Starts a match that sends to the lobby, and allocates it. */
async function startMatchOf(t, lobby, sidecar, ...flags) {
  const worlds = ["--world-name", sidecar.name, "--worlds", `lobby=${lobby.addresses.grpc}`];
  const match = await startMatch(t, sidecar, ...worlds, ...flags);
  await reaches(sidecar, "Ready");
  sidecar.allocate();
  await until(() => allocationsOf(match));
  return match;
}

// The tests mostly wait for polls, so they run side by side.
describe("under Agones", { concurrency: 5 }, () => {
  test("a slow start is healthy, and is Ready only at its end, once", async (t) => {
    const gate = `${await scratchFolder(t)}/gate`;
    await writeFile(gate, "");
    const sidecar = await Sidecar.start(t);
    launchDaemon(t, [...duel, "--set", `duel.gate=${gate}`], sidecar.variables);
    await sendsHealth(sidecar);
    assert.equal(sidecar.calls.ready, 0);
    await rm(gate);
    await reaches(sidecar, "Ready");
    await sidecar.polls(2);
    assert.equal(sidecar.calls.ready, 1);
  });

  test("calls are repeated until the sidecar takes them, and the metric says so", async (t) => {
    const sidecar = await Sidecar.start(t, { down: true, failing: new Set(["ready"]) });
    const match = await startMatch(t, sidecar);
    await until(() => failedMetric(match));
    await join(t, match.url);
    sidecar.down = false;
    await logs(match, /POST \/ready: HTTP 500: the mock is failing/);
    await sendsHealth(sidecar);
    assert.equal(await failedMetric(match), 1);
    assert.equal(match.log().match(/POST \/ready/g).length, 1);
    sidecar.failing.clear();
    await reaches(sidecar, "Ready");
    await until(async () => (await failedMetric(match)) === 0);
  });

  test("health goes on while the world is paused, and stops while a tick is stuck", async (t) => {
    const gate = `${await scratchFolder(t)}/gate`;
    const sidecar = await Sidecar.start(t);
    const match = await startMatch(t, sidecar, "--set", `duel.gate=${gate}`, "--paused");
    await sendsHealth(sidecar);
    await writeFile(gate, "");
    await match.ctl("resume");
    const stall = match.ctl("emit", "Stall");
    await stopsHealth(sidecar);
    await rm(gate);
    await stall;
    await sendsHealth(sidecar);
  });

  test("a failed journal stops health, and the shutdown, until it is repaired", async (t) => {
    const sidecar = await Sidecar.start(t);
    const match = await startMatch(t, sidecar, "--data-dir", await scratchFolder(t));
    const limitFiles = (size) => run("prlimit", ["--pid", `${match.pid}`, `--fsize=${size}:`]);
    await reaches(sidecar, "Ready");
    await match.ctl("pause");
    await match.ctl("emit", "Finish", "--skip-verdicts");
    await limitFiles(1);
    await assert.rejects(match.ctl("step", "100"));
    await stopsHealth(sidecar);
    assert.equal(sidecar.calls.shutdown, 0);
    await limitFiles("unlimited");
    await match.ctl("resume");
    await sendsHealth(sidecar);
    await reaches(sidecar, "Shutdown");
  });

  test("the counter follows the sessions, up to its capacity, in any game", async (t) => {
    const seats = { count: 0, capacity: 2 };
    const sidecar = await Sidecar.start(t, { counters: { seats } });
    const daemon = await startPlayground(t, ["--agones-counter", "seats"], sidecar.variables);
    const players = await Promise.all([1, 2, 3].map(() => join(t, daemon.url)));
    await until(() => seats.count === 2);
    for (const player of players.slice(1)) player.close();
    await until(() => seats.count === 1);
    seats.count = 2;
    await until(() => seats.count === 1);
    assert.equal(sidecar.state, "Ready");
    assert.doesNotMatch(daemon.log(), /out of range/);
  });

  test("a counter that the GameServer lacks is one warning", async (t) => {
    const sidecar = await Sidecar.start(t, { counters: {} });
    const match = await startMatch(t, sidecar);
    await reaches(sidecar, "Ready");
    await logs(match, /no such counter/);
    assert.equal(match.log().match(/no such counter/g).length, 1);
    assert.equal(await failedMetric(match), 0);
  });

  test("the game gets each allocation once, through restarts, and no forged one", async (t) => {
    const flags = ["--data-dir", await scratchFolder(t)];
    const sidecar = await Sidecar.start(t);
    let match = await startMatch(t, sidecar, ...flags);
    await reaches(sidecar, "Ready");
    const forged = ["emit", "Allocated", "name=x"];
    await assert.rejects(match.ctl(...forged), /only Agones sends Allocated/);
    assert.equal(await allocationsOf(match), 0);

    sidecar.allocate({ labels: { mode: "" }, annotations: { "a.example/teams": '["Zoë"]\n' } });
    await until(() => allocationsOf(match));
    const { allocations, labels, annotations } = await tallyOf(match);
    assert.deepEqual(allocations, [sidecar.name]);
    assert.deepEqual([labels, annotations], [sidecar.labels, sidecar.annotations]);

    sidecar.labels.mode = "edited";
    for (const end of ["kill", "stop"]) {
      await match[end]();
      match = await startMatch(t, sidecar, ...flags);
      await sidecar.polls(4);
      assert.equal(await allocationsOf(match), 1);
    }
    // This is what a crash between the input and the note of it leaves.
    await match.ctl("set", "MatchLifecycle.allocation=");
    await until(async () => (await resourceOf(match, "MatchLifecycle")).allocation);
    await sidecar.polls(2);
    assert.equal(await allocationsOf(match), 1);

    sidecar.allocate();
    await until(async () => (await allocationsOf(match)) === 2);
    assert.equal((await tallyOf(match)).labels.mode, "edited");
    assert.deepEqual([sidecar.state, sidecar.calls.ready], ["Allocated", 1]);
  });

  test("players hear of the end and are sent away before the shutdown", async (t) => {
    const sidecar = await Sidecar.start(t, { failing: new Set(["shutdown"]) });
    const match = await startMatch(t, sidecar);
    await reaches(sidecar, "Ready");
    const player = await join(t, match.url);
    let finished = 0;
    player.onEvent("Finished", () => ++finished);
    assert.equal((await player.send("Finish", { lobby: "" })).outcome, "accepted");
    await logs(match, /POST \/shutdown/);
    assert.equal(player.status, "closed");
    const { code, reason } = await player.closed;
    assert.deepEqual([finished, code, reason], [1, 4004, "the match is over"]);
    assert.equal((await tallyOf(match)).departures, 1);
    assert.equal((await match.json("status")).paused, true);
    sidecar.failing.clear();
    await reaches(sidecar, "Shutdown");
    await match.stop();
  });

  test("the shutdown waits for the lobby's answers, and for their handler", async (t) => {
    const lobby = await startLobby(t, "--paused");
    const sidecar = await Sidecar.start(t);
    const match = await startMatchOf(t, lobby, sidecar);
    const player = await join(t, match.url);
    await match.ctl("disable", "AnswerToResult");
    await player.send("Finish", { lobby: "lobby" });
    await logs(match, /lobby has not answered 2 of its messages/);
    assert.equal(sidecar.calls.shutdown, 0);

    await lobby.ctl("resume");
    await until(() => player.url.startsWith(lobby.url) && player.status === "connected");
    assert.equal((await tallyOf(lobby)).results, 1);
    await staysUp(sidecar);
    await match.ctl("enable", "AnswerToResult");
    await reaches(sidecar, "Shutdown");
  });

  test("an end outlasts a crash, but not a replay or another GameServer", async (t) => {
    const flags = ["--data-dir", await scratchFolder(t)];
    const sidecar = await Sidecar.start(t, { failing: new Set(["shutdown"]) });
    const match = await startMatch(t, sidecar, ...flags);
    await reaches(sidecar, "Ready");
    await match.ctl("emit", "Finish");
    await logs(match, /POST \/shutdown/);
    const { tick } = (await match.json("status")).stamp;
    await match.kill();

    const unused = await Sidecar.start(t);
    const replay = await startMatch(t, unused, ...flags, "--replay-to", tick);
    assert.equal((await resourceOf(replay, "MatchLifecycle")).ended, true);
    sidecar.failing.clear();
    const recovered = await startMatch(t, sidecar, ...flags);
    await reaches(sidecar, "Shutdown");
    await recovered.stop();
    assert.deepEqual(Object.values(unused.calls), [0, 0, 0, 0, 0]);

    const next = await Sidecar.start(t);
    await startMatch(t, next, ...flags);
    await reaches(next, "Ready");
    await staysUp(next);
  });

  test("a lobby sends players to the address and port that Agones gave", async (t) => {
    const sidecar = await Sidecar.start(t, { address: "" });
    const lobby = await startLobby(t);
    const url = ["--players-advertise", "ws://{address}:{port}/?server={name}"];
    const match = await startMatchOf(t, lobby, sidecar, ...url);
    await logs(match, /connected to a world/);
    const port = Number(new URL(match.url).port);
    sidecar.ports.push({ name: "players", port });
    sidecar.address = "127.0.0.1";

    await lobby.ctl("set", `Tally.redirect=${sidecar.name}`);
    const player = await join(t, lobby.url);
    assert.equal(player.url, `${match.url}/?server=${sidecar.name}`);
    await until(() => sidecar.counters.players.count === 1);
  });

  test("a match that has ended lets the lobby hear of a late arrival first", async (t) => {
    const sidecar = await Sidecar.start(t);
    const match = await startMatch(t, sidecar, "--world-name", sidecar.name, "--paused");
    const lobby = await startLobby(t, "--worlds", `match-*=${match.addresses.grpc}`);
    await reaches(sidecar, "Ready");
    await lobby.ctl("emit", "Finish", `lobby=${sidecar.name}`);
    await logs(lobby, /connected to a world/);
    await lobby.ctl("pause");
    await match.ctl("resume");
    await until(async () => (await tallyOf(match)).results);
    await match.ctl("emit", "Finish");
    await staysUp(sidecar);
    await lobby.ctl("resume");
    await reaches(sidecar, "Shutdown");
  });

  test("with Agones off, anyone may allocate, and the world outlives its match", async (t) => {
    const sidecar = await Sidecar.start(t);
    const daemon = await startMatch(t, sidecar, "--agones-port", "off");
    await daemon.ctl("emit", "Allocated", "name=x");
    await daemon.ctl("emit", "Finish");
    await until(async () => (await resourceOf(daemon, "MatchLifecycle")).ended);
    await join(t, daemon.url);
    assert.equal(await allocationsOf(daemon), 1);
    assert.deepEqual(Object.values(sidecar.calls), [0, 0, 0, 0, 0]);
  });

  test("settings that cannot work are refused by name", async (t) => {
    const { variables } = await Sidecar.start(t);
    const refuses = (flags, given, pattern) =>
      assert.rejects(startDaemon(t, ["--check", ...flags], given), pattern);
    await refuses([], { AGONES_SDK_HTTP_PORT: "http" }, /AGONES_SDK_HTTP_PORT: "http" is not/);
    await refuses(["--agones-counter", "a/b"], variables, /is not a counter's name/);
    await refuses(["--players-advertise", "ws://{host}"], variables, /only \{name\}, \{address\}/);
    await refuses(["--players-advertise", "ws://{address}"], {}, /only Agones can fill in/);
    await refuses(["--cluster", "etcd://127.0.0.1/a"], variables, /does not go with Agones/);
  });
});
