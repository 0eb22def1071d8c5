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

test("a move empties the copy, and the next world's entities are new, whatever their ids", async (t) => {
  const server = new ScriptedServer();
  const player = await server.join(t, { 1: 5, 2: 6, 3: 7 }, { url: a, backoff: never });
  const positions = player.interpolate("Position");
  server.socket.frame(6, { 2: 8 });
  const heard = [];
  player.onEnter("Position", (entity) => heard.push(`enter ${entity}`));
  player.onChange("Position", (entity) => heard.push(`change ${entity}`));
  player.onLeave("Position", (entity) => heard.push(`leave ${entity}`));
  player.onSelf((self) => heard.push(`self ${self}`));
  player.onMove((url) => heard.push(`${url} with ${player.entities.size}`));
  player.onStatus((status) => heard.push(status));
  heard.length = 0;

  (await server.end(4010, b)).welcome({ timeline: 9n });
  const leaves = ["self 0", "leave 1", "leave 2", "leave 3"];
  assert.deepEqual(heard.splice(0), [...leaves, `${b} with 0`, "reconnecting"]);
  assert.equal(positions.get(2n), undefined);
  server.socket.frame(9, { 1: 5, 2: 100 }, { complete: false });
  assert.deepEqual(heard, ["self 1", "enter 1", "enter 2", "connected"]);
  assert.deepEqual(positions.get(2n), { x: 100 });
  assert.equal(player.url, b);
});

test("inputs made before the next world's first frame go as old ones, and are not predicted", async (t) => {
  const server = new ScriptedServer();
  const player = await server.join(t, { 1: 0 }, { backoff: never });
  const steps = { Walk: (at, { x }) => ({ x: at.x + x }) };
  const early = player.predict("Position", steps);
  player.send("Walk", { x: 1 });
  player.onMove(() => player.send("Walk", { x: 2 }));

  (await server.end(4010, b)).welcome({ timeline: 9n });
  assert.equal(early.state, undefined);
  player.send("Walk", { x: 4 });
  server.socket.frame(3, { 1: 100 });
  player.send("Walk", { x: 8 });
  const [hello, input, oldInput] = [1, 2, 3];
  const kinds = server.socket.sent.map(([kind]) => kind);
  assert.deepEqual(kinds, [hello, oldInput, oldInput, oldInput, input]);
  assert.deepEqual(
    [early.state, player.predict("Position", steps).state],
    [{ x: 108 }, { x: 108 }],
  );
});

test("a move replaces the list of servers, until the player is back in the first world", async (t) => {
  const server = new ScriptedServer();
  await server.join(t, {}, { url: [a, c] });
  assert.equal((await server.end(4010, b)).url, b);
  assert.equal((await server.end()).url, b);
  assert.equal((await server.end(4010, c)).url, c);
  assert.equal((await server.end()).url, a);
});

test("a move that would drop TLS, or has no address, closes the client", async (t) => {
  for (const [address, reason] of [
    [b, /b.test has no TLS/],
    ["", /does not know/],
  ]) {
    const server = new ScriptedServer();
    const player = await server.join(t, {}, { url: "wss://a.test/" });
    server.end(4010, address);
    assert.match((await player.closed).reason, reason);
  }
});

test("worlds that send the client in a circle are tried ever more slowly, until a frame comes", async (t) => {
  const server = new ScriptedServer();
  await server.join(t, {}, { url: a, backoff: {} });
  const time = fakeTime(t);
  const bounce = async () => {
    const next = server.end(4010, server.socket.url === a ? b : a);
    const ms = time.next();
    (await next).welcome();
    return ms;
  };
  const waits = [];
  while (waits.length < 7) waits.push(await bounce());
  assert.deepEqual(waits, [0, 0, 0, 0, 250, 500, 1000]);
  // A Hello ends with the stream's 8 bytes, and the last number acknowledged.
  const helloStream = () => server.socket.sent[0].slice(-9, -1);
  assert.ok(
    helloStream().every((byte) => byte === 0),
    "it no longer asks to resume",
  );
  server.socket.frame(3);
  assert.equal(await bounce(), 0);
  assert.ok(helloStream().some((byte) => byte !== 0));
});

test("connect follows a move, and names the world that then turns it away", async () => {
  const server = new ScriptedServer();
  const joining = connect(a, { WebSocket: server.WebSocket });
  await server.nextSocket();
  await server.end(4010, b);
  server.end(4003, "no");
  await assert.rejects(joining, /cannot connect to b.test: no/);
});
