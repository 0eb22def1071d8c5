// A world that was wiped or restored is never taken for one that has had its messages.

import assert from "node:assert/strict";

import { eventually } from "../players/harness/index.js";
import { backUp, restore } from "./harness/backups.js";
import { scenarios } from "./harness/game.js";
import { assertNothingLost, gold, ledger, pay, tradersIn, travel } from "./harness/traders.js";

const wiped = /"south" has been wiped/;

async function exchangeTraders(north, south, number) {
  await travel(north, `north-${number}`, "south");
  await travel(south, `south-${number}`, "north");
  await Promise.all([north.drained(), south.drained()]);
}

/** North reports south, and nothing passes either way until north forgets it. */
async function assertReportedUntilForgotten(north, south, mismatch) {
  const arrivals = async () => [await ledger(north, "arrivals"), await ledger(south, "arrivals")];
  const before = await arrivals();
  await travel(north, "north-9", "south");
  await travel(south, "south-9", "north");
  for (const restarts of [true, false]) {
    await north.untilError("south", mismatch);
    assert.ok((await north.about("south")).mismatched);
    assert.match(await north.ctl("worlds"), /worlds forget south/);
    await north.untilMetric("worlds_mismatched", 1);
    await south.untilError("north", mismatch);
    assert.deepEqual(await arrivals(), before);
    if (restarts) await north.kill().then(() => north.up());
  }

  assert.match(await north.ctl("worlds", "forget", "south"), /\b1 /);
  await Promise.all([north.drained(), south.drained()]);
  assert.deepEqual(await arrivals(), [before[0] + 1, before[1] + 1]);
  assert.ok((await tradersIn(south))["north-9"] && (await tradersIn(north))["south-9"]);
  await north.untilMetric("worlds_mismatched", 0);

  await north.kill();
  await exchangeTraders(await north.up(), south, 10);
  assert.deepEqual(await arrivals(), [before[0] + 2, before[1] + 2]);
}

scenarios("mismatches", {
  async "a world that was wiped is reported"(game) {
    const [north, south] = await game.start(["north", "south"]);
    await exchangeTraders(north, south, 0);
    await south.stop();
    await south.wipe();
    await assertReportedUntilForgotten(north, await south.up(), wiped);
  },

  async "a world with no data directory is wiped by a restart"(game) {
    const [north, south] = [game.add("north"), game.add("south")];
    south.data = undefined;
    await exchangeTraders(await north.up(), await south.up(), 0);
    await south.stop();
    await assertReportedUntilForgotten(north, await south.up(), wiped);
  },

  async "a world that was restored is reported, even once it is past the lost revisions"(game) {
    const [north, south] = await game.start(["north", "south"]);
    await exchangeTraders(north, south, 0);
    await backUp(south);
    await exchangeTraders(north, south, 1);
    const { revision } = (await south.call("GetStatus")).stamp;
    await south.stop();
    await restore(south);
    await south.up();
    await eventually(async () => {
      assert.ok(Number((await south.call("GetStatus")).stamp.revision) > Number(revision));
    });
    await south.ctl("worlds", "claim");
    await assertReportedUntilForgotten(north, south, /"south" has been restored/);
  },

  async "abandon brings hand-offs back and refunds payments, and they never arrive"(game) {
    const [north, south] = await game.start(["north", "south"]);
    await exchangeTraders(north, south, 0);
    const before = await tradersIn(north);
    await south.stop();
    await travel(north, "north-1", "south");
    await pay(north, "north-2", "south", "south-2", 7);
    assert.equal((await tradersIn(north))["north-2"].wealth, 2 * gold - 7);

    assert.match(await north.ctl("worlds", "abandon", "south"), /\b2 /);
    await north.kill();
    await (await north.up()).drained();
    assert.deepEqual(await tradersIn(north), before);

    await exchangeTraders(north, await south.up(), 3);
    assert.deepEqual(await assertNothingLost([north, south]), { arrived: 4, refused: 1 });
  },

  async "a decision with nothing to decide is refused, and changes nothing"(game) {
    const [north, south] = await game.start(["north", "south"]);
    await exchangeTraders(north, south, 0);
    await assert.rejects(north.ctl("worlds", "forget", "south"), /south/);
    await assert.rejects(north.ctl("worlds", "forget", "suoth"), /suoth/);
    await assert.rejects(north.ctl("worlds", "abandon", "south"), /no messages? wait/);
    await exchangeTraders(north, south, 1);
    assert.deepEqual(await assertNothingLost([north, south]), { arrived: 4, refused: 0 });
  },
});
