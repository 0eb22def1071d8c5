// Chooses the colours of a frame's markers, and builds the legend that explains them.

import {
  blend,
  categoryColour,
  channelsOf,
  groupColour,
  paletteSize,
  rampStops,
  themeColour,
} from "../colours.js";
import { formatCount, formatApproximate } from "../format.js";
import { formatEnum, isFlags, membersOf } from "../values/enums.js";
import { isFloat } from "../values/fields.js";
import { shapeAt } from "../values/shapes.js";
import { world } from "../world.js";

/** @import { Frame } from "./frame.js" */
/**
 * @typedef {object} Legend
 * @property {string} title
 * @property {{colours: string[], ends: string[]}} [ramp]
 * @property {{colour: string, label: string, note?: string}[]} keys
 *
 * @typedef {object} Shading
 * @property {(marker: number) => number} colourOf as a little-endian pixel with no alpha
 * @property {(marker: number) => string} describe
 * @property {Legend} legend
 */

/** @param {number[]} channels */
const pixel = ([red, green, blue]) => red | (green << 8) | (blue << 16);

/** @param {string[]} stops */
const rampOf = (stops) =>
  Int32Array.from({ length: 256 }, (_, step) => pixel(blend(stops, step / 255)));

const ramp = rampOf(rampStops);
const absent = themeColour("absent");
const absentPixel = pixel(channelsOf(absent));

/** @param {Frame} frame @returns {Shading} */
function byDensity(frame) {
  const maximum = Math.max(2, frame.maxEntityCount);
  // The ramp has one hue. It does not start dark, because that would hide lone entities.
  const stops = ["#3569b5", "#5aa9ff", "#e8f4ff"];
  const pixels = rampOf(stops);
  return {
    colourOf: (marker) =>
      pixels[Math.round((255 * (frame.entityCount(marker) - 1)) / (maximum - 1))],
    describe: () => "",
    legend: {
      title: "Entities under a dot",
      ramp: { colours: stops, ends: ["1", formatCount(maximum)] },
      keys: [],
    },
  };
}

/** @param {Frame} frame @param {string[]} requested @returns {Shading} */
function byGroup(frame, requested) {
  const groups = frame.header.groups.map(({ components, entities }) => {
    const present = components.filter((name) => requested.includes(name));
    return { label: present.join(" + "), size: present.length, entities };
  });
  const ordered = [...groups].sort(
    (a, b) => a.size - b.size || a.label.localeCompare(b.label, "en"),
  );
  const types = [...world.types.keys()];
  const colours = new Map(ordered.map(({ label }) => [label, label && groupColour(label, types)]));
  const colour = (/** @type {string} */ label) => colours.get(label) || absent;
  const pixels = groups.map(({ label }) => pixel(channelsOf(colour(label))));
  const keys = ordered.slice(0, paletteSize).map(({ label, entities }) => ({
    colour: colour(label),
    label: label || (requested.length === 1 ? `no ${requested[0]}` : "no tag"),
    note: formatCount(entities),
  }));
  return {
    colourOf: (marker) => pixels[frame.value(marker)],
    describe: (marker) => groups[frame.value(marker)].label,
    legend: {
      title: keys.length < groups.length ? `${keys.length} of ${groups.length} groups` : "",
      keys,
    },
  };
}

/** The legend's key for entities that lack a field, if any do. @param {Frame} frame @param {string} name */
function absentKeys(frame, name) {
  const [type] = name.split(".", 1);
  const lacking = frame.header.groups.some(({ components }) => !components.includes(type));
  return lacking ? [{ colour: absent, label: `no ${type}` }] : [];
}

/** A value keeps its colour, also while the map shows something else. @type {WeakMap<Field, Map<string, string>>} */
const enumColours = new WeakMap();

/** @param {Field} field @param {string} label */
function enumColour(field, label) {
  let colours = enumColours.get(field);
  if (!colours) {
    // If the palette has room for every name, colours do not depend on which values came first.
    const members = isFlags(field) || membersOf(field).length > paletteSize ? [] : membersOf(field);
    colours = new Map(members.map(({ name }, index) => [name, categoryColour(index)]));
    enumColours.set(field, colours);
  }
  const colour = colours.get(label) ?? categoryColour(colours.size);
  colours.set(label, colour);
  return colour;
}

/**
 * Gives each value in view a colour, or returns nothing if there are too many to tell apart.
 * @param {Frame} frame @param {string} name @param {Field} field @returns {Shading | undefined}
 */
function byEnum(frame, name, field) {
  const maxValues = 256;
  /** @type {Set<number>} */
  const values = new Set();
  for (let marker = 0; marker < frame.markerCount && values.size <= maxValues; ++marker) {
    if (!Number.isNaN(frame.value(marker))) values.add(frame.value(marker));
  }
  if (values.size > maxValues) return undefined;
  const keys = new Map(
    [...values]
      .sort((a, b) => a - b)
      .map((value) => {
        const label = formatEnum(field, value);
        const colour = enumColour(field, label);
        return [value, { label, colour, pixel: pixel(channelsOf(colour)) }];
      }),
  );
  const cut = keys.size > paletteSize ? `, ${paletteSize} of ${keys.size} values` : "";
  return {
    colourOf: (marker) => keys.get(frame.value(marker))?.pixel ?? absentPixel,
    describe(marker) {
      const key = keys.get(frame.value(marker));
      return key ? `${name} ${key.label}` : "";
    },
    legend: {
      title: name + cut,
      keys: [...[...keys.values()].slice(0, paletteSize), ...absentKeys(frame, name)],
    },
  };
}

/** @param {Frame} frame @param {string} name @returns {Shading} */
function byField(frame, name) {
  const [minimum, maximum] = frame.header.value ?? [0, 0];
  const field = shapeAt(name);
  const named = field?.enumeration && byEnum(frame, name, field);
  if (named) return named;
  // An integer field with a small range most likely holds categories, so each value gets its own
  // colour instead of a ramp.
  const categories = field && !isFloat(field) && maximum - minimum < 8 ? maximum - minimum + 1 : 0;
  const keys = Array.from({ length: categories }, (_, index) => ({
    colour: categoryColour(index),
    label: String(field?.type === "FIELD_TYPE_BOOL" ? minimum + index === 1 : minimum + index),
  }));
  const pixels = categories ? keys.map(({ colour }) => pixel(channelsOf(colour))) : ramp;
  const steps = categories ? 1 : 255 / (maximum - minimum || 1);
  keys.push(...absentKeys(frame, name));
  return {
    colourOf: (marker) =>
      pixels[Math.round((frame.value(marker) - minimum) * steps)] ?? absentPixel,
    describe: (marker) =>
      Number.isNaN(frame.value(marker)) ? "" : `${name} ${formatApproximate(frame.value(marker))}`,
    legend: {
      title: name,
      ramp:
        categories || !frame.header.value
          ? undefined
          : { colours: rampStops, ends: [minimum, maximum].map(formatApproximate) },
      keys,
    },
  };
}

/** @param {Frame} frame */
export function shade(frame) {
  const requested = frame.query.fields.slice(2);
  if (requested.length === 0) return byDensity(frame);
  return requested[0].includes(".") ? byField(frame, requested[0]) : byGroup(frame, requested);
}
