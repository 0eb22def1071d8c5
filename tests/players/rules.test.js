import assert from "node:assert/strict";
import { test } from "node:test";

import { build, join, run, scratchFolder, secretOf, startDaemon, until } from "./harness/index.js";
import { metric } from "./harness/port.js";

const start = (t, ...flags) =>
  startDaemon(t, ["--plugin", `${build}/tests/players/masquerade.so`, ...flags]);
const typesOn = (player, entity) =>
  ["Dancer", "Place", "Mask", "Mood"].filter((type) => player.get(entity, type));

for (const ranged of [true, false]) {
  test(`a private position or marker stays private, ${ranged ? "with" : "without"} a range`, async (t) => {
    const daemon = await start(t, "--set", `masquerade.ranged=${ranged}`);
    const far = BigInt(await daemon.ctl("spawn", "Dancer", "Place.at.x=100"));
    // These are hidden from all, so they must not count as the nearest three.
    await daemon.ctl("spawn", "Dancer", "Place", "Gone", "--count", "5");
    const [ada, bob] = [await join(t, daemon.url), await join(t, daemon.url)];
    await until(() => ada.entities.has(bob.self));
    assert.equal(ada.entities.size, ranged ? 2 : 3);
    assert.deepEqual(typesOn(ada, ada.self), ["Dancer", "Place", "Mask", "Mood"]);
    assert.deepEqual(typesOn(ada, bob.self), ["Dancer", "Mood"]);
    assert.deepEqual(typesOn(ada, far), ranged ? [] : ["Dancer"]);
  });
}

test("a field that a client leaves out gets the game's default", async (t) => {
  const ada = await join(t, (await start(t)).url);
  assert.equal((await ada.send("Feel", {})).outcome, "accepted");
  await until(() => ada.get(ada.self, "Mood").value === 5);
});

test("the log names an accepted input that nothing reads, and no other", async (t) => {
  const warnings = (await start(t)).log().match(/"level":"warn".*/g);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /no handler or system reads.*"Sigh"/);
});

test("a rule that throws hides, and the log names it", async (t) => {
  const daemon = await start(t);
  const [ada, bob] = [await join(t, daemon.url), await join(t, daemon.url)];
  await until(() => ada.get(bob.self, "Mood"));
  await bob.send("Feel", { value: 1 });
  await until(() => !ada.get(bob.self, "Mood"));
  assert.deepEqual(typesOn(ada, bob.self), ["Dancer"]);
  await until(() => /rule threw.*"masquerade".*"Mood".*a bad mood/.test(daemon.log()));
  assert.ok((await metric(daemon, "orrery_player_rule_failures_total")) > 0);
});

test("a rule that crashes leaves the world paused, and is named", async (t) => {
  const flags = ["--data-dir", await scratchFolder(t)];
  const first = await start(t, ...flags);
  (await join(t, first.url)).send("Feel", { value: 2 });
  await first.crashed();
  const second = await start(t, ...flags);
  assert.match(await second.ctl("status"), /visibility rule of "Mood" of the plugin "masquerade"/);
  assert.equal(await metric(second, "orrery_paused"), 1);
});

const mallory = { guestSecret: secretOf("Mallory") };

test("a player whose inputs crash the game twice is suspended, and disconnects", async (t) => {
  const flags = ["--data-dir", await scratchFolder(t)];
  let entity;
  for (let crashes = 0; crashes < 2; crashes++) {
    const daemon = await start(t, ...flags);
    const player = await join(t, daemon.url, mallory);
    entity = player.self;
    player.send("Feel", { value: 9 });
    await daemon.crashed();
    player.close();
  }
  const daemon = await start(t, ...flags);
  const ada = await join(t, daemon.url);
  await until(() => ada.entities.has(entity));
  await assert.rejects(join(t, daemon.url, mallory), /suspended/);
  await until(() => !ada.entities.has(entity));
  await daemon.ctl("allow", "--sender", `${entity}`);
  await join(t, daemon.url, mallory);
});

test("one account that crashes Connect cannot have it refused for the others", async (t) => {
  const flags = ["--data-dir", await scratchFolder(t)];
  for (let crashes = 0; crashes < 2; crashes++) {
    const daemon = await start(t, ...flags);
    await daemon.ctl("set", "Hall.cursed=true");
    const refused = assert.rejects(join(t, daemon.url, { ...mallory, timeoutMs: 1000 }));
    await Promise.all([daemon.crashed(), refused]);
  }
  const daemon = await start(t, ...flags);
  await assert.rejects(join(t, daemon.url, mallory), /suspended/);
  await daemon.ctl("set", "Hall.cursed=false");
  await join(t, daemon.url);
  assert.equal(await metric(daemon, "orrery_senders_suspended"), 1);
});

test("inputs that one tick has no room for still come before their player's leaving", async (t) => {
  const daemon = await start(t);
  const players = await Promise.all(Array.from({ length: 100 }, () => join(t, daemon.url)));
  await daemon.ctl("pause");
  for (const player of players) {
    for (let i = 0; i < 200; i++) player.send("Feel", { value: 3 });
  }
  await new Promise(setImmediate);
  for (const player of players) player.close();
  await until(async () => (await metric(daemon, "orrery_player_connections")) === 0);
  await daemon.ctl("resume");
  const accepted = () => metric(daemon, 'orrery_player_inputs_total{outcome="accepted"}');
  await until(async () => (await accepted()) === 100 * 200);
});

test("a verdict waits until its input is on disk", async (t) => {
  const data = await scratchFolder(t);
  const daemon = await start(t, "--data-dir", data, "--players-frame-rate", "60", "--paused");
  const step = () => daemon.ctl("step").catch(() => {});
  let ada;
  join(t, daemon.url).then((player) => (ada = player));
  await until(async () => (await step(), ada));

  const limitFiles = (size) => run("prlimit", ["--pid", `${daemon.pid}`, `--fsize=${size}:`]);
  await limitFiles(1);
  const received = await metric(daemon, "orrery_player_received_bytes_total");
  const verdict = ada.send("Feel", { value: 3 });
  await until(async () => (await metric(daemon, "orrery_player_received_bytes_total")) > received);
  await step();
  await until(() => ada.get(ada.self, "Mood").value === 3);
  await until(() => metric(daemon, "orrery_journal_failed"));
  assert.equal(ada.pending, 1);

  await limitFiles("unlimited");
  await daemon.ctl("resume");
  assert.equal((await verdict).outcome, "accepted");
});
