import { byId, typedById, setMessage } from "../dom.js";
import { formatCount, formatCountWithNoun } from "../format.js";
import { poll } from "../poll.js";
import { ResponsiveCanvas } from "../responsive_canvas.js";
import { subscribe, select, world } from "../world.js";
import { Camera } from "./camera.js";
import { chosenQuery, startFieldSelectors } from "./field_selectors.js";
import { Frame } from "./frame.js";
import { pickRadius, startGestures } from "./gestures.js";
import { showLegend } from "./legend.js";
import { drawCoordinates, drawSelectionRing, drawGridlines } from "./guides.js";
import { MarkerBitmap } from "./marker_bitmap.js";
import { shade } from "./shading.js";

const canvas = typedById("map-canvas", HTMLCanvasElement);
const notice = byId("map-notice");
const view = new ResponsiveCanvas(canvas, draw, () => (userMovedCamera ? wake() : fit()));
const camera = new Camera(view);
const bitmap = new MarkerBitmap();

/** @type {{frame: Frame, shading: ReturnType<shade>} | undefined} */
let shown;
/** The camera keeps every entity in view until the user moves it. */
let userMovedCamera = false;
/** The axes that the camera was last fitted to. */
let fittedAxes = "";
/** @type {number | undefined} */
let redrawTimer;
let wake = () => {};

/** Prefers the position in the frame, so that the selection ring moves together with its marker. */
function selectedPosition() {
  if (!shown || !world.selectedEntity) return undefined;
  const { components } = world.selectedEntity;
  const read = shown.frame.query.fields
    .slice(0, 2)
    .map((name) => Number(components.get(name.split(".", 1)[0])?.[name]));
  return (
    shown.frame.positionOf(world.selectedEntity.id) ??
    (read.every(Number.isFinite) ? read : undefined)
  );
}

/** @param {CanvasRenderingContext2D} context */
function draw(context) {
  if (!shown) return;
  drawGridlines(context, camera);
  bitmap.draw(context, camera);
  drawCoordinates(context, camera);
  const position = selectedPosition();
  if (position) drawSelectionRing(context, camera.toScreen(position[0], position[1]));
  const locate = typedById("entity-locate", HTMLButtonElement);
  if (locate.disabled !== !position) locate.disabled = !position;
}

/** @param {string} why */
function showEmpty(why) {
  shown = undefined;
  bitmap.clear();
  view.invalidate();
  showLegend();
  setMessage(byId("map-count"));
  setMessage(notice, world.status?.entities === "0" ? "The world has no entities yet." : why);
}

/** @param {Frame} frame @param {number} cellPixels */
function show(frame, cellPixels) {
  shown = { frame, shading: shade(frame) };
  bitmap.paint(frame, shown.shading.colourOf, cellPixels);
  view.invalidate();
  showLegend(shown.shading.legend);
  const { placed, matched } = frame.header;
  const total = formatCountWithNoun(matched, "entity", "entities");
  setMessage(
    byId("map-count"),
    `${placed < matched ? `${formatCount(placed)} of ${total}` : total} on the map`,
  );
  setMessage(notice);
}

/**
 * Returns whether the world is paused and a fetch would return the frame that is already shown.
 * @param {MapQuery} query
 */
function isCurrent(query) {
  if (!shown || !fittedAxes || !world.status?.paused) return false;
  const { header, ...frame } = shown.frame;
  const { timeline, revision } = world.status.stamp;
  return (
    JSON.stringify([header.timeline, header.revision, frame.query, frame.grid]) ===
    JSON.stringify([timeline, revision, query, camera.grid()])
  );
}

async function refresh() {
  const query = chosenQuery();
  if (!query) {
    showEmpty("No fields look like a position. Choose two numbers above, or use the Query tab.");
    return 500;
  }
  if (view.width === 0 || (notice.hidden && isCurrent(query))) return 100;
  const grid = camera.grid();
  const cellPixels = grid.cell * camera.scale;
  const frame = await Frame.fetch(query, grid);
  const { x, y, cooldownMs } = frame.header;
  const axes = query.fields.slice(0, 2).join(" and ");
  if (!x || !y) {
    showEmpty(`No entity${query.selector ? " that the query matches" : ""} has ${axes}.`);
    return Math.max(cooldownMs, 250);
  }
  const unfitted = fittedAxes !== axes;
  if (unfitted || (!userMovedCamera && !camera.contains(x, y))) {
    [fittedAxes, userMovedCamera] = [axes, false];
    camera.fit(x, y);
    view.invalidate();
    if (JSON.stringify(camera.grid()) !== JSON.stringify(grid)) {
      wake();
      // This frame was fetched before the camera was fitted and covers the wrong area, so it is not
      // shown.
      if (unfitted) return 0;
    }
  }
  show(frame, cellPixels);
  return Math.max(cooldownMs, 15);
}

function fit() {
  fittedAxes = "";
  wake();
}

function moved() {
  userMovedCamera = true;
  hover();
  view.invalidate();
  // Fetches are throttled while the camera moves, because back-to-back frames would take a core
  // from the daemon. The old bitmap is moved in the meantime.
  redrawTimer ??= setTimeout(() => {
    redrawTimer = undefined;
    wake();
  }, 120);
}

/** @param {number} left @param {number} top @param {number} radius all in pixels */
function markerNear(left, top, radius) {
  const [x, y] = camera.toWorld(left, top);
  return shown?.frame.nearest(x, y, radius / camera.scale);
}

/** @param {number} left @param {number} top @param {number} radius */
function pick(left, top, radius) {
  const marker = markerNear(left, top, radius);
  if (shown && marker !== undefined) select(shown.frame.entity(marker));
}

/** @param {{left: number, top: number}} [pointer] */
function hover(pointer) {
  const tip = byId("map-tip");
  const marker = pointer && markerNear(pointer.left, pointer.top, pickRadius);
  if (!pointer || !shown || marker === undefined) return setMessage(tip);
  const others = shown.frame.entityCount(marker) - 1;
  const lines = [
    shown.frame.entity(marker),
    shown.shading.describe(marker),
    others && `and ${formatCount(others)} more`,
  ];
  setMessage(tip, lines.filter(Boolean).join("\n"));
  const left = Math.min(pointer.left + 14, view.width - tip.offsetWidth - 4);
  const top = Math.min(pointer.top + 14, view.height - tip.offsetHeight - 4);
  tip.style.translate = `${left}px ${top}px`;
}

function locate() {
  const position = selectedPosition();
  if (!position) return;
  [camera.x, camera.y] = position;
  moved();
}

export function startMap() {
  startFieldSelectors(() => wake());
  wake = poll(byId("map"), notice, refresh);
  subscribe(["write"], wake);
  subscribe(["restart"], () => userMovedCamera || fit());
  subscribe(["selection", "selectedEntity"], () => view.invalidate());
  byId("entity-locate").addEventListener("click", locate);
  startGestures(canvas, camera, { moved, fit, pick, hover });
}
