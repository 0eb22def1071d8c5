// Traders travel and pay among three worlds, which are killed and frozen as a seed says.
//   SEED=7 ROUNDS=20 node crashes.test.js

import assert from "node:assert/strict";
import { test } from "node:test";

import { until } from "../players/harness/index.js";
import { seededRandom, shuffled } from "../players/harness/random.js";
import { createGame } from "./harness/game.js";
import { holdsMessage, Traffic } from "./harness/traffic.js";

const { SEED = "1", ROUNDS = "2" } = process.env;

/** Freezes the receiver, and waits until the sender has a message for it. */
async function stall(sender, receiver) {
  receiver.freeze();
  await until(async () => (await sender.about(receiver.world)).oldestSeconds > 0.05);
}

/**
 * Each gets the worlds in some order, and says whether messages were under way at its kill. A busy
 * machine leaves gaps in the traffic, so after two misses `aim` is `stall`, and before that nothing.
 */
const faults = {
  async "a receiver is killed"([victim, ...others], aim) {
    await aim?.(others[0], victim);
    const killed = Date.now();
    await victim.kill();
    const held = await Promise.all(others.map((one) => holdsMessage(one, [victim.world], killed)));
    await victim.up();
    return held.includes(true);
  },
  async "a sender is killed, and starts while the others are frozen"([victim, ...others], aim) {
    await aim?.(victim, others[0]);
    await victim.kill();
    const [killed, names] = [Date.now(), others.map(({ world }) => world)];
    for (const other of others) other.freeze();
    const held = await holdsMessage(await victim.up(), names, killed);
    for (const other of others) other.thaw();
    return held;
  },
  async "one freezes, and a sender is killed with messages for it"([frozen, victim]) {
    await stall(victim, frozen);
    await victim.kill();
    frozen.thaw();
    await victim.up();
    return true;
  },
  async "all are killed, one after a snapshot"([first, ...others], aim) {
    await first.call("Snapshot");
    await aim?.(first, others[0]);
    await Promise.all([first, ...others].map((world) => world.kill()));
    const [killed, names] = [Date.now(), others.map(({ world }) => world)];
    const held = await holdsMessage(await first.up(), names, killed);
    await Promise.all(others.map((world) => world.up()));
    return held;
  },
};

test("through kills and freezes, each trader is in one world, and no gold is lost", async (t) => {
  const game = await createGame(t);
  await game.explain(async () => {
    const worlds = await game.start(["north", "south", "east"]);
    const traffic = new Traffic(game, seededRandom(`traffic ${SEED}`));
    const random = seededRandom(`faults ${SEED}`);
    const rounds = Array(Number(ROUNDS)).fill(Object.entries(faults)).flat();
    for (const [name, fault] of shuffled(rounds, random)) {
      for (let hit = false, attempts = 0; !hit; ++attempts) {
        assert.ok(attempts < 20, `no message is ever under way when ${name}`);
        await traffic.flowsThrough(worlds);
        const order = shuffled(worlds, random);
        t.diagnostic(`${new Date().toISOString()} ${order.map(({ world }) => world)}: ${name}`);
        hit = await fault(order, attempts < 2 ? undefined : stall);
      }
    }
    await traffic.flowsThrough(worlds);
    await traffic.finish(worlds);
  });
});
