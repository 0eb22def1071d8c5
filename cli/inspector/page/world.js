// Holds the state that the panels share, and notifies them when it changes.

import { call } from "./api.js";
import { fromUrl, onNavigation, pushUrl, replaceUrl } from "./url.js";

/** @typedef {"status" | "types" | "restart" | "write" | "selection" | "selectedEntity" | "selector"} Change */

export const world = {
  /** The latest status, or undefined while the daemon is unreachable. @type {Status | undefined} */
  status: undefined,
  /** The daemon's timeline when `types` and `selectedId` were set. */
  timeline: "",
  /** Whether that timeline replaced another, which this page or its URL had seen. */
  restarted: false,
  /** Counts this page's writes. A read that one overlaps may be stale, and is not shown. */
  writes: 0,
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
function setSelection(id) {
  world.selectedId = id;
  world.selectedEntity = undefined;
  publish("selection");
}

/** @param {string} id */
export function select(id) {
  pushUrl({ entity: id, timeline: id && world.timeline });
  setSelection(id);
}

/** An id from another timeline is dropped, since it may now be another entity's. */
function idFromUrl() {
  const current = [world.timeline, ""].includes(fromUrl("timeline"));
  const id = current && /^\d{1,20}$/.test(fromUrl("entity")) ? fromUrl("entity") : "";
  replaceUrl({ entity: id, timeline: id && world.timeline });
  return id;
}

onNavigation(() => {
  const id = world.timeline && idFromUrl();
  if (id !== world.selectedId) setSelection(id);
});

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
  world.writes += 1;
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
    const before = world.timeline || fromUrl("timeline");
    Object.assign(world, { status, timeline });
    describedVersion = schemaVersion;
    if (restarted) {
      world.restarted = before !== "" && before !== timeline;
      setSelection(idFromUrl());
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
