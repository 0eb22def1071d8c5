import assert from "node:assert/strict";

import { eventually } from "../players/harness/index.js";
import { seededRandom } from "../players/harness/random.js";
import { scenarios } from "./harness/game.js";
import { assertNothingLost, ledger, travel } from "./harness/traders.js";
import { Traffic } from "./harness/traffic.js";

const { SEED = "1" } = process.env;

/** Starts north with a leader and a standby, in that order, and south alone. */
async function startBoth(game) {
  const north = await game.addCluster("north");
  const south = await game.add("south").up();
  for (const member of north.members) {
    member.start();
    await north.settled();
  }
  return [north, south];
}

const faults = {
  "the leader hands over": (leader) => eventually(() => leader.call("Switchover")),
  "the leader freezes": (leader) => leader.freeze(),
  "the leader is stopped": (leader) => leader.stop(),
  async "the leader is killed, and its disk is lost"(leader) {
    await leader.kill();
    await leader.wipe();
  },
};

scenarios("a world with a standby", {
  async "sends and receives exactly once through failovers and switchovers"(game) {
    const [north, south] = await startBoth(game);
    const traffic = new Traffic(game, seededRandom(SEED));
    // Under a sanitizer the traffic fills every tick, and a standby would never catch up.
    const settled = () => traffic.holdUntil(north.settled(north.members));
    for (const [name, fault] of Object.entries(faults)) {
      const leader = await settled();
      const standby = north.members.find((member) => member !== leader);
      await traffic.flowsThrough([leader, south]);
      game.t.diagnostic(`${new Date().toISOString()} ${leader.name} leads, and ${name}`);
      await fault(leader);
      await traffic.flowsThrough([standby, south]);
      if (leader.running) leader.thaw();
      else leader.start();
    }
    await traffic.finish([await settled(), south]);
    await north.assertSameWorld();
    assert.doesNotMatch(south.log(), /has been (wiped|restored)/);
  },

  async "sends nothing from the standby, until that leads"(game) {
    const north = await game.addCluster("north");
    const [leader, standby] = north.members;
    const south = game.add("south");
    // Only the standby has the right address, so whatever arrives is from the standby.
    const { directory } = game;
    game.directory = [["south", game.addUnlisted("nobody").address]];
    await north.settled([leader.start()]);
    game.directory = directory;
    await south.up();
    standby.start();
    await north.settled();

    await travel(leader, "north-0", "south");
    await standby.runsOn();
    assert.equal(await standby.waiting(), 1);
    assert.equal(await ledger(south, "arrivals"), 0);

    await eventually(() => leader.call("Switchover"));
    assert.deepEqual(await assertNothingLost([standby, south]), { arrived: 1, refused: 0 });
  },
});
