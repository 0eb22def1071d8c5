// Shows values as rows, in which containers open to rows for their parts.

import { element, setText } from "../dom.js";
import { ContainerBar, pageSize } from "./container_bar.js";
import { isFlags } from "./enums.js";
import { newValue } from "./fields.js";
import { formatKey, formatSize, isBranch, partOf, previewOf, sizeOf } from "./outline.js";
import { isAbsent, isPresent, Place } from "./place.js";
import { RemoveButton } from "./remove_button.js";
import { describeShape, elementOf, isLarge, isScalar, typeName } from "./shapes.js";

/** @typedef {{node: HTMLElement, show: (outline: Outline | undefined) => void}} ValueRow */

/** @param {string} name @param {string} layout @param {(Node | string)[]} cells */
const line = (name, layout, ...cells) =>
  element(
    "div",
    { className: `field ${layout}` },
    element("span", { title: name }, name),
    element("div", {}, ...cells),
  );

/** Flags have labels of their own. @param {Field} shape @param {Node[]} children */
const cell = (shape, ...children) =>
  element(isFlags(shape) ? "div" : "label", { className: "cell" }, ...children);

/** @param {string} name @param {Place} place @param {Node[]} buttons @returns {ValueRow} */
function scalarRow(name, place, buttons) {
  const input = place.input();
  const { shape } = place;
  const note = element("small", {}, shape.enumeration ? "" : typeName(shape));
  const node = line(name, "one", cell(shape, input.node, note));
  node.append(...buttons);
  return { node, show: (outline) => input.show(outline) };
}

/**
 * Puts scalars that belong together, such as a vector's, on one row.
 * @param {string} name @param {[string, Place][]} parts @param {Node[]} buttons @returns {ValueRow}
 */
export function groupRow(name, parts, buttons = []) {
  const inputs = parts.map(([, place]) => place.input());
  const cells = parts.map(([step, { shape }], index) =>
    cell(shape, element("small", {}, step), inputs[index].node),
  );
  const node = line(name, ["one", "pair"][parts.length - 1] ?? "several", ...cells);
  node.append(...buttons);
  return {
    node,
    show: (outline) => parts.forEach(([step], index) => inputs[index].show(partOf(outline, step))),
  };
}

/** Returns the parts of a struct or an array that fits on one row. @param {Place} place */
function fewScalarsOf(place) {
  const { shape } = place;
  const size = sizeOf(shape, undefined);
  if (size === 0 || size > 4) return undefined;
  const parts = Array.from({ length: size }, (_, index) => {
    const step = shape.members[index]?.name ?? String(index);
    return /** @type {[string, Place]} */ ([
      step,
      place.part(shape.element ?? shape.members[index], step),
    ]);
  });
  const isShort = (/** @type {Field} */ part) =>
    isScalar(part) && !isFlags(part) && !["string", "bytes"].includes(typeName(part));
  return parts.every(([, part]) => isShort(part.shape)) ? parts : undefined;
}

/** @param {string} name @param {Place} place @param {Node[]} buttons @returns {ValueRow} */
export function rowFor(name, place, buttons = []) {
  if (isScalar(place.shape)) return scalarRow(name, place, buttons);
  if (typeName(place.shape) === "optional") return optionalRow(name, place);
  const parts = fewScalarsOf(place);
  return parts ? groupRow(name, parts, buttons) : new ContainerRow(name, place, buttons);
}

/** @param {string} name @param {Place} place @returns {ValueRow} */
function optionalRow(name, place) {
  const { editor, shape, path } = place;
  const set = element("button", { className: "slim", ariaLabel: `Set ${path}` }, "Set");
  set.addEventListener("click", ({ detail: clicks }) => {
    if (clicks <= 1) place.save(newValue(shape), isAbsent(path));
  });
  const empty = line(
    name,
    "one none",
    element("span", { title: describeShape(shape) }, "none"),
    set,
  );
  const node = element("div", {}, empty);
  /** @type {ValueRow | undefined} */
  let held;
  const show = (/** @type {Outline | undefined} */ outline) => {
    if (outline === undefined || (outline === null && !held)) return;
    const focused = node.contains(document.activeElement);
    if (outline === null) {
      held = undefined;
      node.replaceChildren(empty);
      if (focused) set.focus();
    } else if (held) {
      held.show(outline);
    } else {
      const clear = new RemoveButton("Clear", path, () => place.save(null));
      held = rowFor(name, new Place(editor, elementOf(shape), path, path), [clear.node]);
      held.show(outline);
      node.replaceChildren(held.node);
      if (focused) held.node.querySelector("button")?.focus();
    }
  };
  return { node, show };
}

/** Shows an array, a list, a map or a struct on one line, and a page of its parts when it is open. */
class ContainerRow {
  #size = element("small", { className: "size" });
  #preview = element("span", { className: "preview" });
  #list = element("div", { className: "parts" });
  /** @type {Map<string, {row: ValueRow, remove: RemoveButton | undefined}>} */
  #rows = new Map();
  /** @type {Outline | undefined} */
  #outline;

  /** @param {string} name @param {Place} place @param {Node[]} buttons */
  constructor(name, place, buttons) {
    const { editor, shape, path } = place;
    this.place = place;
    this.bar = new ContainerBar(place);
    this.toggle = element(
      "button",
      { className: "toggle", ariaLabel: path, title: `${name}: ${describeShape(shape)}` },
      element("span", {}, name),
      this.#size,
      this.#preview,
    );
    this.toggle.addEventListener("click", () => {
      const count = shape.element ? pageSize : shape.members.length;
      editor.setWindow(path, editor.windowOf(path) ? undefined : { from: 0, count });
      this.show(this.#outline);
    });
    this.body = element("div", { className: "branch" }, this.#list, this.bar.node);
    const head = element("div", { className: "field container" }, this.toggle, ...buttons);
    this.node = element("div", {}, head, this.body);
  }

  /** @param {Outline | undefined} outline */
  show(outline) {
    const { editor, shape, path } = this.place;
    const window = editor.windowOf(path);
    const size = sizeOf(shape, outline);
    // The indices of a list that changed its length may be those of other elements.
    const shifted = typeName(shape) === "list" && size !== sizeOf(shape, this.#outline);
    this.#outline = outline;
    setText(this.#size, formatSize(shape, outline));
    const inParts = isLarge(shape) && !(isBranch(outline) && outline.size);
    setText(this.#preview, previewOf(shape, window || inParts ? undefined : outline));
    this.toggle.ariaExpanded = String(window !== undefined);

    const loaded = inParts || (isBranch(outline) && outline.open === true);
    const steps = window && loaded ? this.#stepsIn(window) : undefined;
    this.body.hidden = !steps;
    this.#showParts(steps ?? [], shifted);
    this.#list.style.setProperty("--index-width", `${steps?.at(-1)?.length ?? 1}ch`);
    if (window && steps) this.bar.show(this.#firstIn(window), steps.length, size);
  }

  /** @param {PartWindow} window */
  #firstIn(window) {
    return isBranch(this.#outline) && this.#outline.size !== undefined
      ? this.#outline.from
      : window.from;
  }

  /** @param {PartWindow} window */
  #stepsIn(window) {
    const { shape } = this.place;
    if (!shape.element) return shape.members.map(({ name }) => name);
    if (typeName(shape) !== "array")
      return isBranch(this.#outline) ? this.#outline.parts.map(([step]) => step) : [];
    const first = this.#firstIn(window);
    const length = Math.min(window.count, shape.length - first);
    return Array.from({ length }, (_, index) => String(first + index));
  }

  /** Keeps the rows that stay, so that an edit in progress survives. @param {string[]} steps @param {boolean} shifted */
  #showParts(steps, shifted) {
    for (const [step, { row }] of this.#rows) {
      if (steps.includes(step)) continue;
      row.node.remove();
      this.#rows.delete(step);
    }
    steps.forEach((step, index) => {
      const part = this.#rows.get(step) ?? this.#makePart(step);
      if (!this.#rows.has(step))
        this.#list.insertBefore(part.row.node, this.#list.children[index] ?? null);
      this.#rows.set(step, part);
      if (shifted) part.remove?.arm(false);
      part.row.show(partOf(this.#outline, step));
    });
  }

  /** @param {string} step */
  #makePart(step) {
    const { shape } = this.place;
    const own = shape.element ?? shape.members.find(({ name }) => name === step) ?? shape;
    // Null empties an optional, so it cannot also remove one.
    const removable = ["list", "map"].includes(typeName(shape)) && typeName(own) !== "optional";
    const place = this.place.part(own, step, removable);
    const remove = removable
      ? new RemoveButton("Remove", place.path, () => place.save(null, ...this.#sameLength()))
      : undefined;
    const row = rowFor(
      shape.key ? formatKey(shape.key, step) : step,
      place,
      remove && [remove.node],
    );
    row.node.classList.toggle("element", shape.element !== undefined);
    row.node.classList.toggle("indexed", shape.element !== undefined && !shape.key);
    return { row, remove };
  }

  /** Expects a list to be as long as it is shown. */
  #sameLength() {
    const { shape, path } = this.place;
    const size = sizeOf(shape, this.#outline);
    return shape.key ? [] : [isPresent(`${path}.${size - 1}`), isAbsent(`${path}.${size}`)];
  }
}
