import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { connect } from "@orrery/client";

import { root, until } from "./harness/index.js";
import { record, schema, ScriptedServer } from "./harness/scripted_server.js";

function listen(player) {
  const heard = [];
  player.onEnter("Position", (entity) => heard.push(`enter ${entity}`));
  player.onChange("Position", (entity) => heard.push(`change ${entity}`));
  player.onLeave("Position", (entity) => heard.push(`leave ${entity}`));
  heard.length = 0;
  return () => heard.splice(0);
}

test("the client connects again for just the close codes that the manual says", async (t) => {
  const page = await readFile(`${root}/docs/protocol.md`, "utf8");
  const rows = [...page.split("## Closing")[1].matchAll(/^\| ([\d, ]+) \|.*\| (.+) \|$/gm)];
  assert.ok(rows.length > 10);
  for (const [, codes, advice] of rows) {
    for (const code of codes.split(", ").map(Number)) {
      const server = new ScriptedServer();
      const backoff = advice === "At once" ? { minMs: 1e9, maxMs: 1e9 } : { minMs: 1 };
      const player = await server.join(t, {}, { token: () => "token", backoff });
      const next = server.end(code, code === 4010 ? "ws://b.test" : "ended");
      assert.equal(player.status, advice === "No" ? "closed" : "reconnecting", String(code));
      if (advice === "No") assert.deepEqual(await player.closed, { code, reason: "ended" });
      else await next;
    }
  }
});

test("an expired token is replaced if a function gives it, even after that fails", async (t) => {
  const server = new ScriptedServer();
  const answers = ["first", undefined, "second"];
  const token = async () => answers.shift() ?? Promise.reject(new Error("the login is down"));
  const player = await server.join(t, {}, { token });
  const reasons = [];
  player.onStatus((_, cause) => reasons.push(cause.reason));
  (await server.end(4002)).emit("open");
  assert.deepEqual(reasons, ["ended", "the login is down"]);
  assert.ok(server.socket.sent[0].includes("\x01\x06second"));

  const fixed = await server.join(t, {}, { token: "fixed" });
  server.end(4002);
  assert.equal(fixed.status, "closed");
});

test("the wait between attempts doubles up to its limit, with jitter", async (t) => {
  const server = new ScriptedServer();
  await server.join(t, {}, { backoff: { minMs: 100, maxMs: 400 } });
  const waits = [];
  const { setTimeout } = globalThis;
  t.mock.method(performance, "now", () => 0);
  t.mock.method(globalThis, "setTimeout", (run, ms) =>
    setTimeout(run, ms < 1000 ? (waits.push(ms), 0) : ms),
  );
  for (const draw of [1, 1, 1, 1, 0]) {
    Math.random.mock?.restore();
    t.mock.method(Math, "random", () => draw);
    await server.end();
  }
  assert.deepEqual(waits, [100, 200, 400, 400, 200]);
});

test("a silent connection is replaced, without ending the session", async (t) => {
  const server = new ScriptedServer();
  let now = 0;
  t.mock.method(performance, "now", () => now);
  const player = await server.join(t, {}, { silenceMs: 10 });
  const first = server.socket;
  for (now = 8; now < 40; now += 8) {
    first.deliver(record(0, new Uint8Array()));
    await new Promise((resolve) => setTimeout(resolve, 11));
  }
  assert.equal(player.status, "connected");
  now += 10;
  await server.nextSocket();
  assert.equal(first.closedWith, 4008);
  first.frame(6, { 1: 1 });
  assert.equal(player.entities.size, 0);
});

test("connect gives up in time, and says why", async () => {
  const { WebSocket } = new ScriptedServer();
  const token = () => Promise.reject(new Error("no login"));
  await assert.rejects(connect("ws://127.0.0.1:1", { WebSocket, token, timeoutMs: 20 }), {
    name: "ConnectError",
    message: "cannot connect to 127.0.0.1:1: no login (1006)",
  });
  await assert.rejects(connect("127.0.0.1:7470"), /must start with ws:/);
});

test("callbacks show only true differences, when the first frames are not complete", async (t) => {
  const server = new ScriptedServer();
  const player = await server.join(t, { 1: 1, 2: 2, 3: 3, 4: 4 });
  const heard = listen(player);
  (await server.end()).welcome();
  server.socket.frame(9, { 1: 1, 5: 5 }, { complete: false });
  assert.deepEqual(heard(), ["enter 5"]);
  assert.equal(player.entities.size, 5);

  (await server.end()).welcome();
  server.socket.frame(12, { 1: 1, 2: 20 }, { complete: false });
  assert.deepEqual(heard(), ["change 2"]);
  server.socket.frame(15, { 3: 3 });
  assert.deepEqual(heard(), ["leave 4", "leave 5"]);
});

test("what is not sent again leaves, even if no frame is ever complete", async (t) => {
  const server = new ScriptedServer();
  const heard = listen(await server.join(t, { 1: 1, 2: 2, 3: 3 }));
  (await server.end()).welcome();
  server.socket.frame(1000, { 1: 1 }, { complete: false });
  server.socket.frame(1290, { 2: 2 }, { complete: false });
  server.socket.frame(1580, {}, { complete: false });
  assert.deepEqual(heard(), []);
  server.socket.frame(1600, {}, { complete: false });
  assert.deepEqual(heard(), ["leave 3"]);
});

test("an input that a new schema has no place for is unsent, and leaves no gap", async (t) => {
  const server = new ScriptedServer();
  const jump = { name: "Jump", fields: [] };
  const player = await server.join(t, {});
  (await server.end()).welcome({ types: { ...schema, inputs: [...schema.inputs, jump] } });
  const verdicts = [player.send("Walk", { x: 1 }), player.send("Jump")];
  (await server.end(1012)).welcome({ types: { ...schema, inputs: [jump] } });
  assert.deepEqual([...server.socket.sent[1]], [2, 3, 1, 0, 3]);
  server.socket.verdicts(1);
  const outcomes = (await Promise.all(verdicts)).map(({ outcome }) => outcome);
  assert.deepEqual(outcomes, ["unsent", "accepted"]);
});

test("an input that names a leftover entity is based on the frame that showed it", async (t) => {
  const server = new ScriptedServer();
  const player = await server.join(t, { 1: 1, 2: 2 });
  const inputs = [{ name: "Hit", fields: [{ name: "targets", type: { list: "entity" } }] }];
  (await server.end()).welcome({ timeline: 9n, types: { ...schema, inputs } });
  server.socket.frame(6, { 1: 1 }, { complete: false });
  for (const target of [1n, 2n]) player.send("Hit", { targets: [target] });

  const [, current, old] = server.socket.sent.map((message) => message.toString("hex"));
  assert.match(current, /^020f010006/, "an Input of tick 6");
  assert.match(old, /^03170100000000000000020003/, "an OldInput of timeline 1 and tick 3");
});

test("a callback that throws harms neither the copy nor the other callbacks", async (t) => {
  const server = new ScriptedServer();
  const joining = connect("ws://127.0.0.1", { WebSocket: server.WebSocket });
  (await server.nextSocket()).welcome();
  server.socket.frame(3, { 1: 1, 2: 2 });
  server.socket.deliver(record(99, new Uint8Array(3)), record(4, new Uint8Array([0, 3])));
  const player = await joining;
  t.after(() => player.close());
  const [errors, pings] = [[], []];
  player.onEvent("Ping", (_, tick) => pings.push(tick));
  player.onError((error) => errors.push(error.message));
  player.onChange("Position", () => {
    throw new Error(`at ${player.get(2n, "Position").x}`);
  });
  const heard = listen(player);

  server.socket.frame(6, { 1: 10, 2: 20 });
  assert.deepEqual(errors, ["at 20", "at 20"]);
  assert.deepEqual(heard(), ["change 1", "change 2"]);
  await until(() => pings[0] === 3);
});

test("a malformed frame closes the client, and leaves the copy whole", async (t) => {
  const server = new ScriptedServer();
  const player = await server.join(t, { 1: 1 });
  server.socket.deliver(record(2, new Uint8Array([0xff])));
  const reason = "the server broke the protocol: a frame is cut short";
  assert.deepEqual(await player.closed, { code: 4000, reason });
  assert.deepEqual(player.get(1n, "Position"), { x: 1 });
});

test("closed is the last status, even if a callback closes during a reconnection", async (t) => {
  const server = new ScriptedServer();
  const player = await server.join(t, { 1: 1, 2: 2 });
  const statuses = [];
  player.onStatus((status) => statuses.push(status));
  player.onLeave(() => player.close());
  (await server.end()).welcome();
  server.socket.frame(6, { 1: 1 });
  assert.equal(statuses.at(-1), "closed");
});
