// Holds the state that the panels share, and notifies them when it changes.

import { call } from "./api.js";

/** @typedef {"status" | "types" | "restart" | "write" | "selection" | "selectedEntity" | "selector"} Change */

export const world = {
  /** The latest status, or undefined while the daemon is unreachable. @type {Status | undefined} */
  status: undefined,
  /** The daemon's timeline when `types` and `selectedId` were set. */
  timeline: "",
  /** @type {Map<string, Schema>} */
  types: new Map(),
  /** The id of the selected entity, or empty. */
  selectedId: "",
  /** The latest values of the selected entity. @type {Entity | undefined} */
  selectedEntity: undefined,
  /** The selector of the Query tab. @type {Selector | undefined} */
  selector: undefined,
};

const changes = new EventTarget();

/** @param {Change[]} kinds @param {() => void} listener */
export function subscribe(kinds, listener) {
  for (const kind of kinds) changes.addEventListener(kind, () => listener());
}

/** @param {Change} kind */
export const publish = (kind) => changes.dispatchEvent(new Event(kind));

/** @param {string} id */
export function select(id) {
  world.selectedId = id;
  world.selectedEntity = undefined;
  publish("selection");
}

/** @param {string[]} kinds */
export function typesOf(...kinds) {
  const found = [...world.types.values()].filter((type) => kinds.includes(type.kind));
  return found.sort((a, b) => a.name.localeCompare(b.name, "en"));
}

export const components = () => typesOf("KIND_COMPONENT", "KIND_SPARSE_COMPONENT");

/**
 * Sends an Update with the timeline, so that an id from before a restart cannot change another
 * entity.
 * @param {object} change
 */
export async function update(change) {
  await call("Update", { ...change, options: { timeline: world.timeline } });
  publish("write");
}

let describedVersion = "";

/** Reads the status, and the types if they have changed. */
export async function refreshStatus() {
  try {
    const status = await call("GetStatus");
    const { timeline, schemaVersion } = status.stamp;
    const restarted = timeline !== world.timeline;
    const stale = restarted || schemaVersion !== describedVersion;
    if (stale)
      world.types = new Map((await call("Describe")).types.map((type) => [type.name, type]));
    Object.assign(world, { status, timeline });
    describedVersion = schemaVersion;
    if (restarted) {
      select("");
      publish("restart");
    }
    if (stale) publish("types");
  } catch (error) {
    world.status = undefined;
    throw error;
  } finally {
    publish("status");
  }
}
