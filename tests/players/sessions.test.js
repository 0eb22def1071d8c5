import assert from "node:assert/strict";
import { cp, rm } from "node:fs/promises";
import { test } from "node:test";

import { connect } from "@orrery/client";

import { join, RawConnection, scratchFolder, secretOf } from "./harness/index.js";
import { startPlayground, startProxy, until } from "./harness/index.js";

const ada = { guestSecret: secretOf("Ada") };
const gameLog = async (daemon) => (await daemon.json("get", "Backstage")).resources.Backstage.log;
const spawn = async (daemon, ...terms) => BigInt(await daemon.ctl("spawn", ...terms));

async function waitTicks(daemon, ticks) {
  const now = async () => Number((await daemon.json("hash")).stamp.tick ?? 0);
  const start = await now();
  await until(async () => (await now()) >= start + ticks);
}

test("a second connection takes the session over, and the game hears nothing", async (t) => {
  const daemon = await startPlayground(t);
  const proxy = await startProxy(t, daemon);
  const first = await join(t, proxy.url, ada);
  assert.deepEqual((await first.send("Note", { number: 1 })).reply, { count: 1 });
  proxy.stall("up");
  const held = first.send("Note", { number: 2 });

  const second = await join(t, daemon.url, ada);
  assert.equal(second.self, first.self);
  assert.deepEqual((await second.send("Note", { number: 4 })).reply, { count: 2 });
  proxy.resume();
  assert.equal((await first.closed).code, 4005);
  assert.equal((await held).outcome, "unknown");
  assert.equal((await first.send("Note", { number: 5 })).outcome, "unsent");
  assert.deepEqual((await second.send("Note", { number: 6 })).reply, { count: 3 });
  assert.deepEqual(await gameLog(daemon), [`connect ${first.account}`]);
});

test("after another client, inputs that were sent are unknown, and the others go", async (t) => {
  const daemon = await startPlayground(t);
  const proxy = await startProxy(t, daemon);
  const player = await join(t, proxy.url, ada);
  proxy.stall();
  const sent = player.send("Note", { number: 1 });
  proxy.cut();
  await until(() => player.status === "reconnecting");
  const waiting = player.send("Note", { number: 2 });

  const other = await join(t, daemon.url, ada);
  await other.send("Note", { number: 4 });
  proxy.resume();
  assert.equal((await sent).outcome, "unknown");
  assert.deepEqual((await waiting).reply, { count: 2 });
});

test("a session outlasts a cut, and ends at once when the player leaves", async (t) => {
  const daemon = await startPlayground(t, ["--players-grace-seconds", "3600"]);
  const proxy = await startProxy(t, daemon);
  const player = await join(t, proxy.url);
  const statuses = [];
  player.onStatus((status) => statuses.push(status));
  proxy.cut();
  await until(() => statuses.includes("connected"));
  assert.equal(statuses[0], "reconnecting");
  assert.deepEqual(await gameLog(daemon), [`connect ${player.account}`]);

  player.close();
  assert.equal((await player.closed).code, 1000);
  await until(async () => (await gameLog(daemon))[1] === `disconnect ${player.account}`);
});

test("a session ends after the grace period, and keeps the verdicts that it missed", async (t) => {
  const daemon = await startPlayground(t, ["--players-grace-seconds", "1"]);
  const proxy = await startProxy(t, daemon);
  const player = await join(t, proxy.url);
  proxy.stall("down");
  const verdict = player.send("Note", { number: 1 });
  await until(async () => /notes=\[1\]/.test(await daemon.ctl("get", String(player.self))));
  proxy.cut();
  await until(async () => (await gameLog(daemon)).length === 2);
  proxy.resume();
  assert.deepEqual(await verdict, { outcome: "accepted", reply: { count: 1 } });
  const words = (await gameLog(daemon)).map((line) => line.split(" ")[0]);
  assert.deepEqual(words, ["connect", "disconnect", "connect"]);
});

test("the game kicks a player, and refuses another, each with its reason", async (t) => {
  const daemon = await startPlayground(t);
  const [host, guest] = [await join(t, daemon.url), await join(t, daemon.url)];
  host.send("Kick", { player: guest.self });
  assert.deepEqual(await guest.closed, { code: 4004, reason: "out" });
  await until(async () => (await gameLog(daemon)).at(-1) === `kicked ${guest.account}`);

  await daemon.ctl("set", "Backstage.closed=true");
  const refusal = { name: "ConnectError", code: 4003, reason: "the playground is closed" };
  await assert.rejects(connect(daemon.url, { timeoutMs: Infinity }), refusal);
  assert.equal(host.status, "connected");
});

test("Possess moves the sender, the view and what is private", async (t) => {
  const daemon = await startPlayground(t);
  const cart = await spawn(daemon, "Position.at=500,0", "Bag.note=cargo", "Ledger");
  const player = await join(t, daemon.url);
  const selves = [];
  player.onSelf((self) => selves.push(self));
  const body = player.self;
  assert.deepEqual([...player.entities], [body]);

  player.send("Become", { entity: cart });
  await until(() => player.self === cart);
  assert.deepEqual(selves, [body, cart]);
  assert.deepEqual([...player.entities], [cart]);
  assert.equal(player.get(cart, "Bag").note, "cargo");
  player.send("Walk", { step: { x: 1, y: 0 } });
  await until(() => player.get(cart, "Position").at.x === 501);
});

test("a spectator sees only what is shown everywhere", async (t) => {
  const daemon = await startPlayground(t);
  const beacon = await spawn(daemon, "Position", "Beacon.colour=7");
  await daemon.ctl("set", "Backstage.spectating=true");
  const player = await join(t, daemon.url);
  assert.equal(player.self, 0n);
  assert.deepEqual([...player.all("Beacon")], [[beacon, { colour: 7 }]]);
  assert.equal(player.all("Position").size, 0);
});

test("events go to one player, to those near, and to all, unless they are undone", async (t) => {
  const daemon = await startPlayground(t);
  const players = [];
  for (const x of [0, 9, 11]) {
    const player = await join(t, daemon.url);
    await daemon.ctl("set", String(player.self), `Position.at=${x},0`);
    const heard = [];
    for (const type of ["Whisper", "Bang", "News"]) {
      player.onEvent(type, (event) => heard.push([type, event]));
    }
    players.push({ player, heard });
  }
  const to = players[2].player.self;
  assert.equal((await players[0].player.send("Say", { to, text: "" })).outcome, "refused");
  players[0].player.send("Say", { to, text: "<b>é😀" });
  await until(() => players.every(({ heard }) => heard.length >= 2));

  const [News, Bang] = [{ text: "<b>é😀" }, { at: { x: 0, y: 0 } }];
  assert.deepEqual(
    players.map(({ heard }) => [heard.length, Object.fromEntries(heard)]),
    [
      { News, Bang },
      { News, Bang },
      { News, Whisper: { to, ...News } },
    ].map((all) => [2, all]),
  );
});

test("an input that was based on a lost tick is refused, and an older one is not", async (t) => {
  const folder = await scratchFolder(t);
  const flags = ["--data-dir", `${folder}/data`];
  const daemon = await startPlayground(t, flags);
  const proxy = await startProxy(t, daemon);
  const player = await join(t, proxy.url, { silenceMs: 600_000 });
  proxy.stall("up");
  const older = player.send("Note", { number: 1 });
  await daemon.ctl("set", "Weather.wind=1");
  await cp(`${folder}/data`, `${folder}/on-disk`, { recursive: true });

  const doomed = await spawn(daemon, "Position");
  await until(() => player.entities.has(doomed));
  const stale = player.send("Note", { number: 2 });
  await daemon.kill();
  await rm(`${folder}/data`, { recursive: true });
  await cp(`${folder}/on-disk`, `${folder}/data`, { recursive: true });
  proxy.daemon = await startPlayground(t, flags);
  proxy.cut();
  proxy.resume();

  assert.deepEqual((await older).reply, { count: 1 });
  assert.equal((await stale).outcome, "refused");
  assert.match((await stale).reason, /lost/);
  await until(() => !player.entities.has(doomed));
  assert.deepEqual((await player.send("Note", { number: 4 })).reply, { count: 2 });
});

test("an input that crashes the daemon never applies, and is answered once", async (t) => {
  const flags = ["--data-dir", await scratchFolder(t)];
  const daemon = await startPlayground(t, flags);
  const proxy = await startProxy(t, daemon);
  const player = await join(t, proxy.url);
  await player.send("Note", { number: 1 });
  const verdict = player.send("Crash");
  await daemon.crashed();
  proxy.daemon = await startPlayground(t, flags);

  assert.equal((await verdict).outcome, "failed");
  await until(() => player.status === "connected");
  assert.deepEqual((await player.send("Note", { number: 2 })).reply, { count: 2 });
  assert.doesNotMatch(await proxy.daemon.ctl("get", String(player.self)), /Flying/);
});

test("nothing but heartbeats is sent while the world is at rest", async (t) => {
  const daemon = await startPlayground(t);
  await daemon.ctl("spawn", "Position", "Label.text=still", "--count", "20");
  const connection = await RawConnection.join(t, daemon.url);
  await until(() => connection.frames.at(-1)?.entities.size === 0);
  const before = connection.records.length;
  await waitTicks(daemon, 30);
  await until(() => connection.records.length > before);
  const kinds = new Set(connection.records.slice(before).map(({ kind }) => kind));
  assert.deepEqual([...kinds], ["heartbeat"]);
});

test("a frame arrives whole, whichever form WebSocket gives its length", async (t) => {
  const daemon = await startPlayground(t);
  const player = await join(t, daemon.url);
  for (const length of [1, 200, 70_000]) {
    const text = "x".repeat(length);
    const entity = await spawn(daemon, "Position", `Label.text=${text}`);
    await until(() => player.get(entity, "Label")?.text === text);
  }
});

test("players who see the same entities catch up on them after a spent budget", async (t) => {
  const daemon = await startPlayground(t, ["--players-bandwidth-bytes", "8192"]);
  const players = await Promise.all([1, 2, 3].map(() => join(t, daemon.url)));
  const mover = await spawn(daemon, "Position", "Velocity.per_tick=0.004,0");
  const seenAt = (player) => player.get(mover, "Position")?.at.x;
  await daemon.ctl("set", "Backstage.moving=true");
  await until(() => players.every((player) => seenAt(player) > 0.1));
  const large = await spawn(daemon, "Position", `Label.text=${"x".repeat(6000)}`);
  await until(() => players.every((player) => player.get(large, "Label")));
  const before = Math.max(...players.map(seenAt));
  await until(() => players.every((player) => seenAt(player) > before + 0.1));
  await daemon.ctl("set", "Backstage.moving=false");
  const { x } = (await daemon.json("get", String(mover))).entities[0].components.Position.at;
  await until(() => players.every((player) => Math.abs(seenAt(player) - x) <= 1 / 128 + 1e-6));
});

test("under a budget that is always spent, nothing starves and the budget holds", async (t) => {
  const daemon = await startPlayground(t, ["--players-bandwidth-bytes", "2048"]);
  const mover = ["Velocity.per_tick=0,0.01", "--count", "60"];
  await daemon.ctl("spawn", "Position.at=1,0", "Beacon", ...mover);
  await daemon.ctl("spawn", "Position.at=15,0", ...mover);
  await daemon.ctl("set", "Backstage.moving=true");
  const { frames, records } = await RawConnection.join(t, daemon.url);
  await until(() => {
    const updates = new Map();
    for (const entity of frames.flatMap((frame) => [...frame.entities.keys()])) {
      updates.set(entity, (updates.get(entity) ?? 0) + 1);
    }
    return [...updates.values()].filter((count) => count >= 2).length === 120;
  });

  assert.ok(frames.every(({ complete }) => !complete));
  const bytes = records.reduce((sum, { bits }) => sum + (bits?.length ?? 0), 0);
  const seconds = (frames.at(-1).tick - frames[0].tick) / 60;
  // The weather alone is larger than a frame's budget, and may not be paid for yet.
  assert.ok(bytes <= 2048 * (seconds + 0.25) + 1200, `${bytes} bytes in ${seconds} s`);
});
