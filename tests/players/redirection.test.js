import assert from "node:assert/strict";
import { test } from "node:test";

import { connect } from "@orrery/client";

import { ScriptedServer } from "./harness/scripted_server.js";

const [a, b, c] = ["ws://a.test/", "ws://b.test/", "ws://c.test/"];
const never = { minMs: 1e9, maxMs: 1e9 };

/** Takes over the clock and the timers. `next` runs the one timer that is set, and gives its wait. */
function fakeTime(t) {
  let [now, timer] = [0];
  t.mock.method(performance, "now", () => now);
  t.mock.method(Math, "random", () => 1);
  t.mock.method(globalThis, "setTimeout", (run, ms) => (timer = { run, ms }));
  return {
    next() {
      const { run, ms } = timer;
      now += ms;
      run();
      return ms;
    },
  };
}

test("a redirect is followed at once, and only the inputs that were lost are sent again", async (t) => {
  const server = new ScriptedServer();
  const player = await server.join(t, {}, { url: [a, c], backoff: never });
  const verdicts = [1, 2].map((x) => player.send("Walk", { x }));
  const [hello] = server.socket.sent;

  (await server.end(4009, b)).welcome({ last: 1 });
  assert.equal(server.socket.url, b);
  assert.ok(server.socket.sent[0].includes(hello.toString("latin1").match(/[\da-f]{48}/)[0]));
  const sequences = server.socket.sent.slice(1).map((message) => message[2]);
  assert.deepEqual(sequences, [2]);
  server.socket.verdicts(2);
  for (const verdict of verdicts) assert.equal((await verdict).outcome, "accepted");

  assert.equal((await server.end(4009, a)).url, a);
});

test("a redirect never drops TLS, and goes to nothing but a WebSocket", async (t) => {
  const server = new ScriptedServer();
  const player = await server.join(t, {}, { url: "wss://a.test/" });
  const reasons = [];
  player.onStatus((_, cause) => reasons.push(cause.reason));
  for (const reason of [b, "http://b.test", "file:///b", "wss://", ""]) {
    assert.equal((await server.end(4009, reason)).url, "wss://a.test/");
  }
  assert.match(reasons[0], /b.test has no TLS/);
  assert.match(reasons[4], /no leader/);
  assert.equal((await server.end(4009, "wss://b.test")).url, "wss://b.test/");
});

test("each member is tried once in a round, and the rounds are quick for a takeover's time", async (t) => {
  const server = new ScriptedServer();
  await server.join(t, {}, { url: [a, b, c], backoff: {} });
  const time = fakeTime(t);
  // The first member is dead, and the others still name it.
  const fail = async () => {
    const next = server.socket.url === a ? server.end() : server.end(4009, a);
    return `${time.next()} ms ${(await next).url}`;
  };
  const steps = [];
  while (steps.length < 3 * 22) steps.push(await fail());
  assert.deepEqual(steps.slice(0, 3), [`0 ms ${b}`, `0 ms ${c}`, `250 ms ${a}`]);
  assert.deepEqual(steps.slice(-6, -3), steps.slice(0, 3));
  assert.equal(steps.at(-1), `500 ms ${a}`);
});

test("a frozen leader is left, and not tried again while a standby is about to take over", async (t) => {
  const server = new ScriptedServer();
  await server.join(t, {}, { url: [b, a], backoff: {}, silenceMs: undefined });
  const time = fakeTime(t);
  const step = async (next) => `${time.next()} ms ${(await next).url}`;
  await step(server.end(4009, a));
  server.socket.welcome();

  assert.equal(time.next(), 2250);
  assert.equal(await step(server.nextSocket()), `0 ms ${b}`);
  for (let i = 0; i < 4; ++i) assert.equal(await step(server.end(4009, a)), `250 ms ${b}`);
  assert.equal(await step(server.end(4009, a)), `0 ms ${a}`);
  assert.equal(time.next(), 1000, "a socket that does not open is given up sooner");
});

test("connect names every server that it could not reach, and refuses an empty list", async () => {
  const { WebSocket } = new ScriptedServer();
  await assert.rejects(connect([a, b], { WebSocket, timeoutMs: 1 }), /to a.test or b.test: /);
  await assert.rejects(connect([]), /empty/);
});
