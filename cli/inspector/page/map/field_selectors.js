// These selectors choose the fields that give the map its axes and its colour.

import { typedById, element } from "../dom.js";
import { isNumeric } from "../values/fields.js";
import { isLarge, leavesOf } from "../values/shapes.js";
import { components, subscribe, world } from "../world.js";

const xAxis = typedById("map-x", HTMLSelectElement);
const yAxis = typedById("map-y", HTMLSelectElement);
const colour = typedById("map-colour", HTMLSelectElement);
const onlyMatches = typedById("map-matches", HTMLInputElement);

// No type can have these names.
const byDensity = "(density)";
const byTags = "(tags)";

/** Spells out a type's arrays, and the first few elements of a large one. @param {Schema} type */
function* scalarsOf(type) {
  for (const field of type.fields) {
    let left = isLarge(field) ? 16 : Infinity;
    for (const leaf of leavesOf(field, `${type.name}.${field.name}`)) {
      if (left-- === 0) break;
      yield leaf;
    }
  }
}

/** @param {(field: Field) => boolean} predicate */
const fieldNames = (predicate) =>
  components()
    .flatMap((type) => [...scalarsOf(type)])
    .filter(([, shape]) => predicate(shape))
    .map(([path]) => path);

/**
 * Returns at most 32 tags, because the daemon checks every entity for each one, and accepts only
 * 256 components in a query.
 */
const tags = () =>
  components()
    .filter((type) => type.fields.length === 0)
    .slice(0, 32);

/** Rates how likely a field is to be a position, from its name. @param {string} name */
function positionScore(name) {
  if (/velocity|speed|accel|force|scale|size|rotation|direction|destination|target/i.test(name))
    return 0;
  return /pos|location|translation|coord/i.test(name) ? 2 : 1;
}

/**
 * Guesses the two position fields. If there are three axes, y is taken to be the height and left
 * out.
 * @param {string[]} numbers
 */
function guessAxes(numbers) {
  const pairs = numbers.flatMap((name) => {
    const [, stem, axis] = /^(.*[._])([xX0])$/.exec(name) ?? [];
    if (!axis || (axis === "0" && positionScore(name) < 2)) return [];
    const others = axis === "x" ? ["z", "y"] : axis === "X" ? ["Z", "Y"] : ["2", "1"];
    const other = others.find((letter) => numbers.includes(stem + letter));
    return other ? [[name, stem + other]] : [];
  });
  return pairs.sort((a, b) => positionScore(b[0]) - positionScore(a[0]))[0] ?? ["", ""];
}

/** @param {string} label @param {string[]} names */
const group = (label, names) =>
  element("optgroup", { label }, ...names.map((name) => new Option(name)));

/**
 * The user's choices survive a change of types, as long as the chosen field still exists.
 * @type {Map<HTMLSelectElement, string>}
 */
const chosen = new Map();

/** @param {HTMLSelectElement} select @param {Node[]} options @param {string} guess */
function setOptions(select, options, guess) {
  select.replaceChildren(...options);
  select.value = chosen.get(select) ?? guess;
  if (select.selectedIndex < 0) select.value = guess;
}

function updateOptions() {
  const numbers = fieldNames(isNumeric);
  const guesses = guessAxes(numbers);
  [xAxis, yAxis].forEach((select, axis) => {
    setOptions(
      select,
      [new Option("none", ""), ...numbers.map((name) => new Option(name))],
      guesses[axis],
    );
  });
  const colourings = [
    new Option("Density", byDensity),
    new Option("Tags", byTags),
    group(
      "By a field",
      fieldNames((field) => isNumeric(field) || field.type === "FIELD_TYPE_BOOL"),
    ),
    group(
      "By having a component",
      components().map(({ name }) => name),
    ),
  ];
  setOptions(colour, colourings, tags().length > 0 ? byTags : byDensity);
}

/**
 * Returns the map's query, or undefined until both axes are chosen.
 * @returns {MapQuery | undefined}
 */
export function chosenQuery() {
  if (!xAxis.value || !yAxis.value) return undefined;
  let shading = [colour.value];
  if (colour.value === byDensity) shading = [];
  if (colour.value === byTags) shading = tags().map(({ name }) => name);
  return {
    selector: onlyMatches.checked ? world.selector : undefined,
    fields: [xAxis.value, yAxis.value, ...shading],
  };
}

/** @param {() => void} changed */
export function startFieldSelectors(changed) {
  subscribe(["types"], updateOptions);
  subscribe(["selector"], changed);
  onlyMatches.addEventListener("change", changed);
  for (const select of [xAxis, yAxis, colour]) {
    select.addEventListener("change", () => {
      chosen.set(select, select.value);
      changed();
    });
  }
}
