// Interpolation and prediction on a fake clock. The world has 60 ticks and 20 frames a second.

import assert from "node:assert/strict";
import { test } from "node:test";

import { connect } from "@orrery/client";

import { join, startPlayground, startProxy, until } from "./harness/index.js";
import { seededRandom } from "./harness/random.js";
import { ScriptedServer } from "./harness/scripted_server.js";

const tickMs = 1000 / 60;

/** Joins with the entities 1 and 2 at 0, when the frame of tick 3 has taken 100 ms. */
async function begin(t) {
  const clock = { now: 3 * tickMs + 100 };
  t.mock.method(performance, "now", () => clock.now);
  const server = new ScriptedServer();
  return { clock, server, player: await server.join(t, { 1: 0, 2: 0 }) };
}

/**
 * Draws the entity 2 at each tick's time, and gives its x at each. `frameAt` gives a tick's
 * positions and options, or nothing for no frame.
 */
async function watch(t, { ticks, frameAt, delayMs = () => 100, options }) {
  const { clock, server, player } = await begin(t);
  const positions = player.interpolate("Position", options);
  const drawn = new Array(10).fill(0);
  let next = { tick: 6, due: 6 * tickMs + delayMs(6) };
  while (drawn.length < ticks) {
    const now = drawn.length * tickMs;
    while (next.due <= now) {
      clock.now = next.due;
      const frame = frameAt(next.tick);
      if (frame) server.socket.frame(next.tick, ...frame);
      const tick = next.tick + 3;
      next = { tick, due: Math.max(next.due, tick * tickMs + delayMs(tick)) };
    }
    clock.now = now;
    drawn.push(positions.get(2n).x);
  }
  return drawn;
}

/** One unit a tick. */
const steady = (tick) => [{ 2: tick - 3 }];
const stepsOf = (drawn) => drawn.slice(1).map((x, index) => x - drawn[index]);

function assertWithin(values, low, high) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  assert.ok(least >= low && most <= high, `${least} to ${most} is not within ${low} to ${high}`);
}

/** How far in the past each drawing of `steady` is. */
const lagsMs = (drawn) => drawn.map((x, tick) => (tick - 3 - x) * tickMs);

test("movement is smooth under 100 ms of delay and 20 of jitter", async (t) => {
  const random = seededRandom("jitter");
  const drawn = await watch(t, { ticks: 1800, frameAt: steady, delayMs: () => 80 + 40 * random() });
  assertWithin(stepsOf(drawn).slice(60), 0.97, 1.03);
  assertWithin(lagsMs(drawn).slice(60), 160, 185);
});

test("the delay grows with the jitter, and shrinks again", async (t) => {
  const random = seededRandom("rough");
  const delayMs = (tick) => 100 + (tick > 300 && tick < 900 ? 150 * random() : 0);
  const drawn = await watch(t, { ticks: 1500, frameAt: steady, delayMs });
  assertWithin(lagsMs(drawn).slice(200, 300), 159, 161);
  assertWithin(lagsMs(drawn).slice(600, 900), 260, 310);
  assertWithin(stepsOf(drawn).slice(600), 0.9, 1.15);
  assertWithin(lagsMs(drawn).slice(1400), 159, 162);
});

test("an entity that was at rest starts when it did, and stops where it did", async (t) => {
  const frameAt = (tick) => tick > 300 && tick <= 333 && [tick <= 330 ? { 2: tick - 300 } : {}];
  const drawn = await watch(t, { ticks: 400, frameAt });
  const lagTicks = 160 / tickMs;
  const truth = (tick) => Math.min(30, Math.max(0, tick - lagTicks - 300));
  assertWithin(
    drawn.map((x, tick) => x - truth(tick)),
    -1e-6,
    1e-6,
  );
});

test("an entity that the budget defers keeps moving evenly", async (t) => {
  const frameAt = (tick) => [tick % 30 === 3 ? steady(tick)[0] : { 1: tick }, { complete: false }];
  const drawn = await watch(t, { ticks: 600, frameAt });
  assertWithin(stepsOf(drawn), 0, 1.01);
  assertWithin(stepsOf(drawn).slice(45), 0.99, 1.01);
});

test("a teleport is a jump, with nothing in between", async (t) => {
  const frameAt = (tick) => [{ 2: tick + (tick > 100 ? 1000 : 0) }];
  const drawn = await watch(t, { ticks: 200, frameAt, options: { maxSpeed: 200 } });
  assert.deepEqual(
    drawn.filter((x) => x > 100 && x < 1100),
    [],
  );
  assertWithin(stepsOf(drawn).slice(120), 0.99, 1.01);
});

test("after a stall, drawing catches up and never goes backwards", async (t) => {
  const delayMs = (tick) => (tick === 300 ? 2100 : 100);
  const drawn = await watch(t, { ticks: 1000, frameAt: steady, delayMs });
  assertWithin(stepsOf(drawn), 0, Infinity);
  assertWithin(lagsMs(drawn).slice(440), 159, 400);
  assertWithin(lagsMs(drawn).slice(900), 159, 165);
});

test("a game may blend in its own way, and ticks may start again", async (t) => {
  const { clock, server, player } = await begin(t);
  const positions = player.interpolate("Position", { blend: (from, to, x) => ({ x, from, to }) });
  clock.now += 6000 * tickMs;
  server.socket.frame(6003, { 2: 8 });
  const { x, ...ends } = positions.get(2n, clock.now + 35);
  assert.deepEqual([x.toFixed(3), ends], ["0.500", { from: { x: 0 }, to: { x: 8 } }]);

  (await server.end()).welcome();
  server.socket.frame(3, { 2: 50 });
  assert.deepEqual([positions.get(1n), positions.get(2n)], [undefined, { x: 50 }]);
});

const steps = { Walk: (position, walk) => ({ x: position.x + walk.x }) };

test("a prediction holds still, whether verdicts or frames come first", async (t) => {
  const { server, player } = await begin(t);
  player.send("Walk", { x: 1 });
  const own = player.predict("Position", steps);
  const events = [
    () => [2, 4].forEach((x) => player.send("Walk", { x })),
    () => server.socket.verdicts(2),
    () => server.socket.frame(6, { 1: 1 }, { applied: 1 }),
    () => server.socket.frame(9, { 1: 7 }, { applied: 3 }),
    () => server.socket.verdicts(3),
  ];
  for (const event of events) {
    event();
    assert.deepEqual([own.state, own.get()], [{ x: 7 }, { x: 7 }]);
  }
});

test("steps and corrections are smoothed, and a large correction is not", async (t) => {
  const { clock, server, player } = await begin(t);
  const options = { stepMs: 50, correctionMs: 100, maxCorrection: 10 };
  const own = player.predict("Position", steps, options);
  const shown = (...times) => times.map((ms) => own.get(clock.now + ms).x);
  player.send("Walk", { x: 4 });
  assert.deepEqual(shown(0, 25, 50, 500), [0, 2, 4, 4]);

  clock.now += 100;
  server.socket.verdicts(1, 1);
  assert.deepEqual([own.state.x, ...shown(0, 50, 100)], [0, 4, 2, 0]);
  clock.now += 50;
  server.socket.frame(6, { 1: -8 }, { applied: 1 });
  assert.deepEqual(shown(0, 50, 100), [2, -4, -8]);
  server.socket.frame(9, { 1: 100 });
  assert.deepEqual(shown(0), [100]);
  server.socket.frame(12, { 2: 95 }, { self: 2 });
  assert.deepEqual(shown(0), [95]);
});

test("a new stream's numbers do not make a prediction count an input twice", async (t) => {
  const { server, player } = await begin(t);
  const own = player.predict("Position", steps);
  for (const x of [1, 2]) player.send("Walk", { x });
  server.socket.verdicts(1);
  await server.end();
  player.send("Walk", { x: 4 });
  server.socket.welcome({ resumed: false });
  server.socket.frame(9, { 1: 3 });
  assert.deepEqual(own.state, { x: 7 });
});

test("against the daemon, a true prediction is never corrected", async (t) => {
  const random = seededRandom("daemon");
  const proxy = await startProxy(t, await startPlayground(t), { delayMs: () => 40 * random() });
  const player = await join(t, proxy.url);
  const own = player.predict("Position", {
    Walk: ({ at }, { step }) => ({ at: { x: at.x + step.x, y: at.y } }),
  });
  let sent = 0;
  player.onFrame(() => assert.equal(own.state.at.x, sent / 2));
  await until(() => {
    player.send("Walk", { step: { x: 0.5, y: 0 } });
    if (++sent === 20) proxy.cut();
    return sent === 40;
  });
  await until(() => player.get(player.self, "Position").at.x === 20);
});

test("a step that returns no state is reported, and its input is still sent once", async () => {
  const server = new ScriptedServer();
  const joining = connect("ws://127.0.0.1", { WebSocket: server.WebSocket });
  (await server.nextSocket()).welcome();
  server.socket.frame(3, { 1: 1 });
  const player = await joining;
  const errors = [];
  player.onError((error) => errors.push(error));
  const own = player.predict("Position", { Walk: () => undefined });
  try {
    player.send("Walk", { x: 4 });
    server.socket.frame(6, { 1: 2 });
    assert.deepEqual([player.status, player.pending, own.state], ["connected", 1, { x: 2 }]);
    assert.equal(errors.length, 2);
  } finally {
    player.close();
  }
});
