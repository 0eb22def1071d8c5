import assert from "node:assert/strict";

import { query } from "../cluster/harness/writes.js";
import { struct } from "../players/harness/api.js";
import { eventually, until } from "../players/harness/index.js";
import { scenarios } from "./harness/game.js";
import { ledger, rowsOf, tradersIn } from "./harness/traders.js";

const view = { fields: ["Name", "Purse", "Trader"], relations: ["CarriedBy"] };
const selector = { allOf: ["Purse"] };

/** Applies deltas as the manual says, and fails on one that does not fit the copy. */
function copyFrom(deltas) {
  const [entities, relations] = [{}, {}];
  const rows = (tables) => tables.flatMap(rowsOf);
  for (const { left, entered, updated, unrelated, related } of deltas) {
    for (const id of left) assert.ok(entities[id] && delete entities[id]);
    for (const row of rows(entered)) entities[row.id] = row;
    for (const row of rows(updated)) Object.assign(entities[row.id], row);
    for (const { id } of rows(unrelated)) assert.ok(relations[id] && delete relations[id]);
    for (const { id, target } of rows(related)) relations[id] = target;
  }
  return { entities, relations };
}

const deltasOf = ({ responses }) => responses.flatMap(({ deltas }) => deltas);

/** Pauses the world meanwhile, which gives every stream a frame. */
async function assertRight(world, streams) {
  await world.call("Pause");
  const { tables, relations } = await query(world, { ...view, selector });
  const truth = copyFrom([
    { left: [], entered: tables, updated: [], unrelated: [], related: relations },
  ]);
  for (const stream of streams) {
    await eventually(() => assert.deepEqual(copyFrom(deltasOf(stream)), truth));
  }
  await world.call("Resume");
}

/** In one tick, the trader's purse changes and it leaves. */
function payAndLeave(world, trader) {
  const payment = struct({ trader, world: "south", to: "south-0", gold: 3 });
  const journey = struct({ trader, world: "south", returns: 0 });
  const inputs = [
    { type: "Pay", value: payment },
    { type: "Travel", value: journey },
  ];
  return world.call("Emit", { inputs });
}

scenarios("Watch", {
  async "stays right when an entity leaves, and comes back under the same handle"(game) {
    const [north, south] = await game.start(["north", "south"]);
    await south.ctl("set", "Ledger.closed=true");
    const before = await tradersIn(north);
    const streams = [1, 1_000_000].map((everyTicks) =>
      north.api.stream("Watch", { set: [{ id: 1, ...view, selector }], everyTicks }),
    );
    await until(() => streams.every(({ responses }) => responses.length > 0));

    // The second stream has no frame while the trader is away.
    await payAndLeave(north, "north-0");
    await north.drained();
    await assertRight(north, streams);
    const left = streams.map((stream) => deltasOf(stream).flatMap(({ left }) => left).length);
    assert.deepEqual(left, [2, 0]);

    // Both see it away.
    south.freeze();
    await payAndLeave(north, "north-1");
    await assertRight(north, streams);
    south.thaw();
    await north.drained();
    await assertRight(north, streams);

    assert.equal(await ledger(north, "refused_journeys"), 2);
    for (const name of ["north-0", "north-1"]) before[name].wealth -= 3;
    assert.deepEqual(await tradersIn(north), before);
  },
});
