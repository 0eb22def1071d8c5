// The writes by which the scenarios tell what a member takes, and what it has kept.

import assert from "node:assert/strict";

import { struct } from "../../players/harness/api.js";
import { until } from "../../players/harness/index.js";

/** Gives the new entity. */
export async function spawn(member, options = {}) {
  return (await member.call("Spawn", { options })).entities[0];
}

/** Gives the input's verdict. */
export async function emit(member, type, value, options = {}) {
  const inputs = [{ type, value: struct(value) }];
  return (await member.call("Emit", { inputs, options })).verdicts[0];
}

/** Gives the first response, which is all of a small result. */
export async function query(member, request) {
  const stream = member.api.stream("Query", request);
  await until(() => stream.responses.length > 0 || stream.error);
  if (stream.error) throw stream.error;
  return stream.responses[0];
}

export async function assertHas(member, ...entities) {
  assert.equal((await member.call("Get", { entities })).entities.length, entities.length);
}

/** Gives a field of a resource, such as "Tally.sum". */
export async function resource(member, path) {
  const [type, field] = path.split(".");
  const plain = (value) => value.listValue?.values.map(plain) ?? Object.values(value)[0];
  return plain((await member.call("Get", { resources: [type] })).resources[type].fields[field]);
}
