// What the tests do with the plugin `traders`, and how they count what it must keep.

import assert from "node:assert/strict";

import { query, resource } from "../../cluster/harness/writes.js";

export const tradersPerWorld = 20;
/** What each trader starts with, and each chest. */
export const gold = 1000;
export const traders = [
  ...["--plugin", "traders"],
  ...["--set", `traders.count=${tradersPerWorld}`, "--set", `traders.gold=${gold}`],
];

export const travel = (from, trader, world) => from.accept("Travel", { trader, world, returns: 0 });
export const pay = (from, trader, world, to, gold) =>
  from.accept("Pay", { trader, world, to, gold });
export const ledger = async (world, field) => Number(await resource(world, `Ledger.${field}`));

/** Gives each row of a table as an object of its `id`, its `target` and its columns' values. */
export function rowsOf({ entities, targets, columns }) {
  const kinds = ["ints", "uints", "entities", "strings"];
  const cell = (column, row) => kinds.map((kind) => column[kind][row]).find((one) => one);
  return entities.map((id, row) => ({
    id,
    ...(targets.length > 0 && { target: targets[row] }),
    ...Object.fromEntries(columns.map((column) => [column.field, cell(column, row)])),
  }));
}

/** Gives a world's traders by name, and fails unless each has its chest and its timer. */
export async function tradersIn(world) {
  const found = await query(world, {
    selector: { allOf: ["Purse"] },
    fields: ["Name", "Purse", "Trader"],
    relations: ["CarriedBy"],
  });
  const rows = new Map(found.tables.flatMap(rowsOf).map((row) => [row.id, row]));
  const carriers = new Map(found.relations.flatMap(rowsOf).map(({ id, target }) => [id, target]));
  const { timers } = await world.call("ListTimers", { type: "DrawWages", limit: 10_000 });
  const named = [...rows.values()].filter((row) => row["Name.text"]);
  assert.equal(rows.size, 2 * named.length, `the traders and chests of ${world.name}`);
  assert.equal(timers.length, named.length, `the timers of ${world.name}`);

  const entries = named.map((row) => {
    const [name, chest] = [row["Name.text"], row["Trader.chest"]];
    assert.equal(carriers.get(chest), row.id, `${name} carries its chest`);
    const wages = timers.find(({ id }) => id === row["Trader.wages"]);
    assert.equal(wages?.owner, row.id, `${name} owns its timer`);
    const wealth = Number(row["Purse.gold"]) + Number(rows.get(chest)["Purse.gold"]);
    return [name, { id: row.id, wealth, journeys: Number(row["Trader.journeys"]) }];
  });
  return Object.fromEntries(entries);
}

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/**
 * Waits for all messages, and fails unless each trader is in exactly one of the worlds, with no gold
 * made or lost. Gives the numbers of hand-offs that have `arrived` and that were `refused`.
 */
export async function assertNothingLost(worlds) {
  for (const world of worlds) await world.drained();
  const all = (await Promise.all(worlds.map(tradersIn))).flatMap(Object.entries);
  const names = worlds.flatMap(({ world }) =>
    Array.from({ length: tradersPerWorld }, (_, i) => `${world}-${i}`),
  );
  assert.deepEqual(all.map(([name]) => name).sort(), names.sort());

  const total = async (field) => sum(await Promise.all(worlds.map((one) => ledger(one, field))));
  const wealth = sum(all.map(([, trader]) => trader.wealth));
  assert.equal(wealth + (await total("unclaimed_gold")), names.length * 2 * gold, "the gold");
  const arrived = await total("arrivals");
  assert.equal(sum(all.map(([, trader]) => trader.journeys)), arrived, "the journeys");
  return { arrived, refused: await total("refused_journeys") };
}
