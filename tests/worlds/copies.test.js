// A daemon that may not be the only one of its world sends nothing, until an operator claims it.

import assert from "node:assert/strict";

import { testPlugin } from "../cluster/harness/cluster.js";
import { eventually, run, until } from "../players/harness/index.js";
import { backUp, restore } from "./harness/backups.js";
import { scenarios } from "./harness/game.js";
import { assertNothingLost, ledger, traders, travel } from "./harness/traders.js";

/** Gives north, which runs with a hand-off that waits for south, and south, which has never run. */
async function withWaitingMessage(game, flags) {
  const [north, south] = [game.add("north", { flags }), game.add("south")];
  await travel(await north.up(), "north-0", "south");
  return [north, south];
}

async function assertSuspended(north, south, reason) {
  await north.runsOn();
  assert.match((await north.list()).suspended, reason);
  assert.match(north.messages(), reason);
  assert.match(await north.ctl("worlds"), reason);
  assert.match(await north.ctl("worlds"), /worlds claim/);
  await north.untilMetric("messages_suspended", 1);
  assert.deepEqual([await ledger(north, "arrivals"), await ledger(south, "arrivals")], [0, 0]);
}

/** North neither sends nor takes, through a restart too. A claim ends that, and for good. */
async function assertSuspendedUntilClaimed(north, south, reason) {
  await travel(south, "south-0", "north");
  await assertSuspended(north, south, reason);
  await north.kill();
  await assertSuspended(await north.up(), south, reason);
  await south.untilError("north", /suspended/);

  await north.ctl("worlds", "claim");
  await north.kill();
  await north.up();
  assert.equal((await north.list()).suspended, "");
  assert.deepEqual(await assertNothingLost([north, south]), { arrived: 2, refused: 0 });
  await north.untilMetric("messages_suspended", 0);
}

scenarios("copies", {
  async "a copy of a directory is suspended"(game) {
    const [north, south] = await withWaitingMessage(game);
    await north.stop();
    await run("cp", ["-r", north.data, `${north.data}.copy`]);
    north.data += ".copy";
    await south.up();
    await assertSuspendedUntilClaimed(await north.up(), south, /copy/);
  },

  async "a copy that runs beside its original doubles nothing"(game) {
    const [north, south] = await withWaitingMessage(game);
    const copy = game.addUnlisted("north", { name: "copy" });
    await north.kill();
    await run("cp", ["-a", north.data, copy.data]);
    await south.up();
    await assertSuspended(await copy.up(), south, /copy/);
    await north.up();
    await travel(copy, "north-1", "south");
    await copy.runsOn();
    assert.deepEqual(await assertNothingLost([north, south]), { arrived: 1, refused: 0 });
    assert.equal(await copy.waiting(), 2);
  },

  async "a directory that was only moved is no copy"(game) {
    const [north, south] = await withWaitingMessage(game);
    await north.kill();
    await run("mv", [north.data, `${north.data}.moved`]);
    north.data += ".moved";
    await Promise.all([north.up(), south.up()]);
    assert.deepEqual(await assertNothingLost([north, south]), { arrived: 1, refused: 0 });
    await assert.rejects(north.ctl("worlds", "claim"), /not suspended/);
  },

  async "a backup that is restored in place is suspended"(game) {
    const [north, south] = await withWaitingMessage(game);
    await backUp(north);
    await north.stop();
    await restore(north);
    await south.up();
    await assertSuspendedUntilClaimed(await north.up(), south, /backup/);
  },

  async "a past tick that was saved and restored is suspended"(game) {
    const [north, south] = await withWaitingMessage(game);
    const { tick } = (await north.call("Pause")).stamp;
    await north.kill();
    await south.up();
    north.start(["--replay-to", tick, "--save-to", `${north.data}.backup`]);
    assert.equal(await north.daemon.ended, 0);
    await restore(north);
    await assertSuspendedUntilClaimed(await north.up(), south, /backup/);
  },

  async "a world that has accepted a divergence is suspended"(game) {
    const fickle = ["--plugin", testPlugin("fickle"), "--set", "fickle.entities=300"];
    const [north, south] = await withWaitingMessage(game, [...traders, ...fickle]);
    await north.runsOn();
    await north.call("Pause");
    await north.kill();
    await north.start().untilFailure(/diverges/);
    await south.up();
    await north.up(["--accept-divergence"]);
    await assertSuspendedUntilClaimed(north, south, /divergence/);
  },

  async "a world under a new name is suspended"(game) {
    const [north, south] = await withWaitingMessage(game);
    await north.stop();
    north.world = "west";
    await south.up();
    await assertSuspended(await north.up(), south, /north/);
    await assert.rejects(north.ctl("worlds", "claim"), /take that name again/);

    await north.stop();
    north.world = "north";
    await (await north.up()).ctl("worlds", "claim");
    await north.drained();
    assert.equal(await ledger(south, "arrivals"), 1);
  },

  async "time travel sends nothing, in a Step or after Resume"(game) {
    const [north, south] = await withWaitingMessage(game);
    const { tick } = (await north.call("GetStatus")).stamp;
    await north.runsOn();
    await travel(north, "north-1", "south");
    await north.runsOn();
    const end = (await north.call("Pause")).stamp.tick;
    await north.kill();
    await south.up();

    const past = game.addUnlisted("north", { name: "past" });
    past.data = north.data;
    await past.up(["--replay-to", tick]);
    await past.call("Step", { ticks: 3 });
    assert.equal(await past.waiting(), 1);
    await past.call("Resume");
    await until(async () => (await past.call("GetStatus")).stamp.tick === end);
    assert.equal(await past.waiting(), 2);
    assert.match(await past.ctl("worlds"), /replay|time travel/i);
    await assert.rejects(past.ctl("worlds", "claim"), /read-only|replay/);
    await assert.rejects(past.ctl("worlds", "abandon", "south"), /read-only|replay/);
    assert.equal(await ledger(south, "arrivals"), 0);

    await north.up();
    await eventually(() => north.call("Resume"));
    assert.deepEqual(await assertNothingLost([north, south]), { arrived: 2, refused: 0 });
  },
});
