// Stirs the plugin `smallholding`, and compares the gateway example's copy of it with Get.

import assert from "node:assert/strict";
import { promisify } from "node:util";

import { Copy } from "../../../examples/gateway/dist/copy.js";
import { fromStruct } from "../../../examples/gateway/dist/struct.js";
import { emit, Members } from "../../../examples/gateway/dist/world.js";

/** An integer's column is 64 bits wide, so the gateway gets its cells as strings. */
function rowOf(type, struct) {
  const cells = Object.entries(fromStruct(struct)).map(([field, value]) => [
    `${type}.${field}`,
    field === "day" || field === "days" ? String(value) : value,
  ]);
  return Object.fromEntries(cells);
}

const members = new Members(process.argv[2]);
const world = members.client;
const call = (method, request) => promisify(world[method]).call(world, request);
const { entities } = await call("spawn", { count: 4 });
const stream = world.watch();
const view = { fields: ["Shed"], relations: ["Lends"], resources: ["Market", "Annals.books"] };
stream.write({ set: [view] });
const responses = stream[Symbol.asyncIterator]();
const copy = new Copy();
await emit(members, "0", "Chore", { what: "write", number: 4_400_000 });
for (let seed = 0; seed < 20; ++seed) {
  await emit(members, "0", "Stir", { seed });
  const got = await call("get", { entities, resources: ["Market"] });
  for (let caughtUp = false; !caughtUp; ) {
    const { deltas, partial, stamp } = (await responses.next()).value;
    for (const delta of deltas) copy.apply(delta);
    caughtUp = !partial && Number(stamp.revision) >= Number(got.stamp.revision);
  }
  assert.deepEqual(copy.resources.get("Market"), rowOf("Market", got.resources.Market));
  const sheds = got.entities.map(({ id, components }) => [id, rowOf("Shed", components.Shed)]);
  assert.deepEqual(copy.entities, new Map(sheds));
  const links = got.entities.flatMap(({ id, relations }) =>
    relations.map(({ target, value }) => [`Lends ${id} ${target}`, rowOf("Lends", value)]),
  );
  assert.deepEqual(copy.relations, new Map(links));
}
assert.ok(copy.resources.get("Annals")["Annals.books"].saga[1] === "a€".repeat(1_100_000));
process.exit(0);
