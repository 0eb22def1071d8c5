// Draws the map's gridlines, their coordinates and the selection ring.

import { themeColour } from "../colours.js";
import { niceStep } from "../format.js";

/** @import { Camera } from "./camera.js" */

const [gridlineColour, labelColour, backgroundColour, ringColour] = [
  "gridline",
  "faint",
  "background",
  "text",
].map(themeColour);

/**
 * Returns the gridlines in view, each with its label and its position on the screen.
 * @param {Camera} camera
 */
function gridlinesOf(camera) {
  const step = niceStep(90 / camera.scale);
  const [left, top] = camera.toWorld(0, 0);
  const [right, bottom] = camera.toWorld(camera.size.width, camera.size.height);
  const between = (
    /** @type {number} */ from,
    /** @type {number} */ to,
    /** @type {0 | 1} */ axis,
  ) =>
    Array.from({ length: Math.min(100, Math.ceil((to - from) / step) || 0) }, (_, index) => {
      const value = (Math.ceil(from / step) + index) * step;
      return {
        label: String(Number(value.toPrecision(13))),
        at: Math.round(camera.toScreen(value, value)[axis]),
      };
    });
  return { vertical: between(left, right, 0), horizontal: between(bottom, top, 1) };
}

/** @param {CanvasRenderingContext2D} context @param {Camera} camera */
export function drawGridlines(context, camera) {
  const { vertical, horizontal } = gridlinesOf(camera);
  context.fillStyle = gridlineColour;
  for (const { at } of vertical) context.fillRect(at, 0, 1, camera.size.height);
  for (const { at } of horizontal) context.fillRect(0, at, camera.size.width, 1);
}

/** @param {CanvasRenderingContext2D} context @param {Camera} camera */
export function drawCoordinates(context, camera) {
  const { vertical, horizontal } = gridlinesOf(camera);
  const { height } = camera.size;
  const write = (/** @type {string} */ label, /** @type {number} */ x, /** @type {number} */ y) => {
    context.fillStyle = backgroundColour;
    context.fillRect(x - 3, y - 11, context.measureText(label).width + 6, 15);
    context.fillStyle = labelColour;
    context.fillText(label, x, y);
  };
  for (const { label, at } of vertical) write(label, at + 4, height - 4);
  for (const { label, at } of horizontal) if (at < height - 16) write(label, 4, at - 4);
}

/** @param {CanvasRenderingContext2D} context @param {number[]} centre in pixels */
export function drawSelectionRing(context, [left, top]) {
  context.beginPath();
  context.arc(left, top, 9, 0, 2 * Math.PI);
  for (const [x, y] of [
    [1, 0],
    [0, 1],
    [-1, 0],
    [0, -1],
  ]) {
    context.moveTo(left + 9 * x, top + 9 * y);
    context.lineTo(left + 15 * x, top + 15 * y);
  }
  Object.assign(context, { strokeStyle: backgroundColour, lineWidth: 5 }).stroke();
  Object.assign(context, { strokeStyle: ringColour, lineWidth: 2 }).stroke();
}
