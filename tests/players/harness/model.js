// What a player of the playground should see, worked out by brute force from orreryctl's view of the
// world. Values are in orreryctl's JSON: 64-bit integers as strings, and bytes in base64.

import assert from "node:assert/strict";

const radius = 30;
const inRangeTypes = ["Position", "Team", "Health", "Scalars", "Label", "Flying"];
const relationTypes = ["Likes", "Follows"];
const componentTypes = [...inRangeTypes, "Bag", "Ledger", "Orders", "Beacon", ...relationTypes];

/** The world must be at rest, since this takes several calls. */
export async function readWorld(daemon) {
  const ids = (await daemon.ctl("query", "Team", "--ids")).split("\n").filter(Boolean);
  const [{ entities }, { resources }] = await Promise.all([
    daemon.json("get", ...ids),
    daemon.json("get", "Weather", "Plans"),
  ]);
  const byId = entities.map(({ id, components, relations = [] }) => [
    id,
    { id, ...components, relations },
  ]);
  return { entities: new Map(byId), resources };
}

export function expectedCopy({ entities, resources }, playerId, nearest) {
  const player = entities.get(String(playerId));
  const isOwn = ({ id, relations }) =>
    id === player.id || relations.some((r) => r.type === "OwnedBy" && r.target === player.id);
  const isAlly = (entity) => entity.Team.id === player.Team.id;
  const isHidden = (entity) => entity.Stealth && !isOwn(entity) && !isAlly(entity);
  const distance = ({ Position }) =>
    Math.hypot(...["x", "y"].map((axis) => Position.at[axis] - player.Position.at[axis]));
  const inRange = [...entities.values()]
    .filter((entity) => entity.Position && distance(entity) <= radius)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, nearest || Infinity);

  const copy = { Weather: resources.Weather };
  if (player.Team.id === 3) copy.Plans = resources.Plans;
  for (const entity of entities.values()) {
    if (isHidden(entity)) continue;
    const near = isOwn(entity) || inRange.includes(entity);
    const types = [
      "Beacon",
      ...(near ? inRangeTypes : []),
      ...(near && isAlly(entity) ? ["Orders"] : []),
      ...(isOwn(entity) ? ["Bag", "Ledger"] : []),
    ];
    const seen = Object.fromEntries(types.filter((t) => entity[t]).map((t) => [t, entity[t]]));
    if (seen.Health) seen.Health = { current: seen.Health.current };
    for (const { type, target, value = {} } of near ? entity.relations : []) {
      if (!relationTypes.includes(type) || isHidden(entities.get(target))) continue;
      (seen[type] ??= {})[target] = value;
    }
    if (Object.keys(seen).length > 0) copy[entity.id] = seen;
  }
  return copy;
}

export function toJson(value) {
  if (typeof value === "bigint") return String(value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (Array.isArray(value)) return value.map(toJson);
  if (typeof value !== "object" || value === null) return value;
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, member]) => [key, toJson(member)]));
}

/** A client's copy, in the form of `expectedCopy`. */
export function actualCopy(player) {
  const copy = {};
  for (const entity of player.entities) copy[entity] = {};
  for (const type of componentTypes) {
    for (const [entity, value] of player.all(type)) copy[entity][type] = toJson(value);
  }
  for (const type of ["Weather", "Plans"]) {
    if (player.resource(type)) copy[type] = toJson(player.resource(type));
  }
  return copy;
}

const precisions = { x: 1 / 64, y: 1 / 64, rounded: 0.01 };

/** Gives `expected`, with each float that `actual` matches within its precision taken from there. */
function withinPrecision(expected, actual, key) {
  if (typeof expected === "object" && expected !== null && !Array.isArray(expected)) {
    const members = Object.entries(expected);
    return Object.fromEntries(members.map(([k, v]) => [k, withinPrecision(v, actual?.[k], k)]));
  }
  // orreryctl prints only as many digits as tell one float from the next.
  const exact = ["x", "y", "f32", "wind"].includes(key) ? Math.fround(expected) : expected;
  const close =
    Object.hasOwn(precisions, key) && Math.abs(exact - actual) < 0.5001 * precisions[key];
  return close ? actual : exact;
}

export function assertCopy(actual, expected, name) {
  assert.deepEqual(
    { [name]: Object.keys(actual).sort() },
    { [name]: Object.keys(expected).sort() },
  );
  for (const key of Object.keys(expected)) {
    const at = `${name}, ${key}`;
    assert.deepEqual({ [at]: actual[key] }, { [at]: withinPrecision(expected[key], actual[key]) });
  }
}

/** Builds a second copy from the callbacks alone, and checks that each tells of a true difference. */
export function mirror(player) {
  const copy = {};
  player.onEnter((entity) => {
    assert.equal(copy[entity], undefined);
    copy[entity] = {};
  });
  player.onLeave((entity) => {
    assert.deepEqual(copy[entity], {});
    delete copy[entity];
  });
  const change = (holder, type, value, before) => {
    assert.deepEqual(holder[type], toJson(before));
    assert.notDeepEqual(value, before);
    if (value === undefined) delete holder[type];
    else holder[type] = toJson(value);
  };
  for (const type of componentTypes) {
    player.onEnter(type, (entity, value) => change(copy[entity], type, value, undefined));
    player.onChange(type, (entity, value, before) => change(copy[entity], type, value, before));
    player.onLeave(type, (entity, last) => change(copy[entity], type, undefined, last));
  }
  for (const type of ["Weather", "Plans"]) {
    player.onResource(type, (value, before) => change(copy, type, value, before));
  }
  return copy;
}
