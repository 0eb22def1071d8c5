const style = getComputedStyle(document.documentElement);

/** Returns a colour of style/base.css, for drawing on a canvas. @param {string} name */
export const themeColour = (name) => style.getPropertyValue(`--${name}`).trim();

const palette = [
  "#5aa9ff",
  "#ff7a70",
  "#f0c05a",
  "#5fd3a0",
  "#b896ff",
  "#4fd1e0",
  "#ff9ed2",
  "#b5d96a",
  "#ffa45c",
  "#93a4ff",
  "#d9c3a0",
  "#8fc7b8",
];

export const paletteSize = palette.length;

/** @param {number} index */
export const categoryColour = (index) => palette[index % palette.length];

/** @type {Map<string, string>} */
const bySystem = new Map();

/** A system keeps its colour in every panel. @param {string} name */
export function systemColour(name) {
  const colour = bySystem.get(name) ?? categoryColour(bySystem.size);
  bySystem.set(name, colour);
  return colour;
}

/**
 * The stops run from low values to high. Each is lighter than the one before, so the order is clear
 * without colour vision.
 */
export const rampStops = ["#5b4bb7", "#3d7fd0", "#2fb3b0", "#86d66b", "#fbe55c"];

/** @param {string} colour such as "#5aa9ff" */
export const channelsOf = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

/** @param {string[]} stops @param {number} fraction from 0 to 1 */
export function blend(stops, fraction) {
  const position = fraction * (stops.length - 1);
  const below = Math.min(Math.floor(position), stops.length - 2);
  const [from, to] = [channelsOf(stops[below]), channelsOf(stops[below + 1])];
  return from.map((channel, index) =>
    Math.round(channel + (to[index] - channel) * (position - below)),
  );
}
