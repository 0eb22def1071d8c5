// Usage: node measure.js [DELAY_MS [JITTER_MS]]
// Measures how evenly characters move on the screen over a slow network, with interpolation and
// prediction and then without. docs/outpost.md has the method.

/* global session, scene */

import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { connect } from "../../clients/typescript/dist/index.js";
import { Player, startBrowser, startGame } from "./game.js";

const [delay = 100, jitter = 20] = process.argv.slice(2).map(Number);
const tilesPerMs = ((10 / 64) * 30) / 1000;
const [legs, legMs] = [4, 2400];
/** Leaves out the start of each leg, before the other's turn has crossed the network twice. */
const settleMs = 700;

/** Runs in the page: notes where each frame drew the two figures. */
function record(other) {
  window.drawn = [];
  scene.app.ticker.add(({ lastTime, elapsedMS }) => {
    const time = lastTime + elapsedMS;
    const [own, others] = [session.client.self, other].map((who) => session.drawnAt(who, time).x);
    window.drawn.push({ time, own, others });
  });
  addEventListener("keydown", () => (window.pressedAt = performance.now()));
}

async function walk(client, x) {
  const start = performance.now();
  for (let step = 0; step < (legMs * 30) / 1000; step++) {
    await sleep(start + (step * 1000) / 30 - performance.now());
    void client.send("Step", { x, y: 0 });
  }
}

/** Returns each frame's speed as a share of the true one, and how long the key took to show. */
async function walkLeg(player, other, x) {
  const key = x > 0 ? "d" : "a";
  await player.page.keyboard.down(key);
  await walk(other, x);
  const { drawn, pressedAt } = await player.page.evaluate(() => ({
    drawn: window.drawn,
    pressedAt: window.pressedAt,
  }));
  await player.page.keyboard.up(key);
  await sleep(600);

  const frames = drawn.filter(({ time }) => time >= pressedAt);
  const steady = frames.filter(({ time }) => time >= pressedAt + settleMs);
  const speeds = (who) =>
    steady.slice(1).map((frame, i) => {
      const [moved, ms] = [frame[who] - steady[i][who], frame.time - steady[i].time];
      return (x * moved) / ms / tilesPerMs;
    });
  const before = drawn.findLast(({ time }) => time < pressedAt);
  const response = frames.find(({ own }) => own !== before.own).time - pressedAt;
  return { own: speeds("own"), others: speeds("others"), response };
}

function summarise(speeds) {
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  return {
    frames: speeds.length,
    "RMS speed error": percent(Math.sqrt(mean(speeds.map((speed) => (speed - 1) ** 2)))),
    "within 25%": percent(mean(speeds.map((speed) => Number(Math.abs(speed - 1) <= 0.25)))),
    "still or backwards": percent(mean(speeds.map((speed) => Number(speed <= 0)))),
  };
}

// It judges nothing. The harness ends its programs with a test, so it runs as one.
test("measure", async (t) => {
  const delayMs = () => delay + jitter * (2 * Math.random() - 1);
  const game = await startGame(t, { bots: 0, day_seconds: 3600 }, { delayMs });
  const { url } = game;
  const browser = await startBrowser(t);
  const other = await connect(url);
  const table = {};
  for (const mode of ["smoothed", "raw"]) {
    const player = await Player.join(browser, `${url}?${mode}`, mode);
    // Each has a clear row of 11 tiles across the clearing.
    await game.place(player.entity, { x: 34, y: 42 });
    await game.place(other.self, { x: 34, y: 38 });
    await player.untilDrawnAt({ x: 34, y: 42 });
    await player.page.evaluate(record, other.self);
    await sleep(500);
    const results = [];
    for (let leg = 0; leg < legs; leg++)
      results.push(await walkLeg(player, other, leg % 2 ? -1 : 1));
    for (const who of ["own", "others"]) {
      table[`${who}, ${mode}`] = summarise(results.flatMap((result) => result[who]));
    }
    const responses = results.map(({ response }) => Math.round(response));
    console.log(`${mode}: a key moved the own character after ${responses.join(", ")} ms`);
    await player.page.close();
  }
  console.log(
    `Each way: ${delay} ms, give or take ${jitter}. ${(legs * (legMs - settleMs)) / 1000} s a row.`,
  );
  console.table(table);
  other.close();
});
