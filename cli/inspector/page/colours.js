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

/** The place in the palette of each colour that has a common name. */
const named = ["blue", "red", "yellow", "green", "purple", "cyan", "pink", "lime", "orange"];

/** @type {Map<string, string>} */
const byGroup = new Map();

/**
 * A tag, or a set of them, keeps its colour whatever the map shows meanwhile. One that is named for
 * a colour has that colour.
 * @param {string} label @param {string[]} types the names of all components
 */
export function groupColour(label, types) {
  const own = (/** @type {string} */ name) => palette[named.indexOf(name.toLowerCase())];
  const taken = new Set([...byGroup.values(), ...types.map(own)]);
  const colour =
    byGroup.get(label) ??
    own(label) ??
    palette.find((each) => !taken.has(each)) ??
    categoryColour(byGroup.size);
  byGroup.set(label, colour);
  return colour;
}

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
