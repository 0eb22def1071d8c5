import { element, setText } from "../dom.js";
import { formatCount } from "../format.js";
import { suggestNames } from "./field_input.js";
import { newValue, parseValue } from "./fields.js";
import { isAbsent } from "./place.js";
import { elementOf, typeName } from "./shapes.js";

/** @import { Place } from "./place.js" */

export const pageSize = 16;

/** @param {string} text @param {string} label @param {() => void} press */
const button = (text, label, press) =>
  element("button", { className: "slim", ariaLabel: label, title: label, onclick: press }, text);

/** @param {string} label @param {string} placeholder @param {(text: string) => void} enter */
function textInput(label, placeholder, enter) {
  const input = element("input", { ariaLabel: label, placeholder, autocomplete: "off" });
  input.spellcheck = false;
  input.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) enter(input.value);
  });
  return input;
}

/** Turns the pages of an open container, and adds to a list or a map. */
export class ContainerBar {
  node = element("div", { className: "parts" });
  #range = element("small");
  #first = 0;
  #size = 0;

  /** @param {Place} place */
  constructor(place) {
    const { shape, path } = place;
    this.place = place;
    this.back = button("‹", `Previous page of ${path}`, () => this.#turnTo(this.#first - pageSize));
    this.next = button("›", `Next page of ${path}`, () => this.#turnTo(this.#first + pageSize));
    const goTo = textInput(`Go to in ${path}`, shape.key ? "Go to key" : "Go to", (text) =>
      this.#goTo(text),
    );
    this.pager = element("div", { className: "tools" }, this.back, this.next, this.#range, goTo);
    this.node.append(this.pager);
    if (shape.key) this.node.append(this.#keyAdder(shape.key));
    if (typeName(shape) !== "list") return;
    const append = button("Append", `Append to ${path}`, () => this.#append());
    this.node.append(element("div", { className: "tools" }, append));
  }

  /** @param {number} first @param {number} shown @param {number} size */
  show(first, shown, size) {
    [this.#first, this.#size] = [first, size];
    this.pager.hidden = shown === size;
    this.back.disabled = first === 0;
    this.next.disabled = first + shown >= size;
    // Elements are counted by their indices, and entries from 1.
    const start = this.place.shape.key ? first + 1 : first;
    setText(this.#range, `${formatCount(start)} to ${formatCount(start + shown - 1)}`);
  }

  /** @param {number} index @param {string} [key] */
  #turnTo(index, key) {
    const from = Math.max(0, Math.min(index, this.#size));
    this.place.editor.setWindow(this.place.path, { from, key, count: pageSize });
  }

  /** Returns a key as responses spell it. @param {Field} shape @param {string} text */
  #parseKey(shape, text) {
    return String(parseValue(shape, text, `a key of ${this.place.path}`));
  }

  /** @param {string} text */
  #goTo(text) {
    const { editor, shape, path } = this.place;
    editor.attempt(async () => {
      if (shape.key) return this.#turnTo(0, this.#parseKey(shape.key, text));
      const index = text.replace(/[\s,]/g, "");
      if (!/^\d+$/.test(index) || Number(index) >= this.#size)
        throw new Error(`${path} has no element "${text.slice(0, 40)}"`);
      this.#turnTo(Number(index));
    });
  }

  /** Adds a part that must not exist yet, so that nothing is overwritten. @param {string} step */
  #addition(step) {
    const part = this.place.part(elementOf(this.place.shape), step);
    return part.change(newValue(part.shape), isAbsent(part.path));
  }

  async #append() {
    const index = this.#size;
    if (!(await this.place.editor.save(() => this.#addition(String(index))))) return;
    this.#size = Math.max(this.#size, index + 1);
    if (index >= this.#first + pageSize) this.#turnTo(index + 1 - pageSize);
  }

  /** @param {Field} shape of the keys */
  #keyAdder(shape) {
    const { editor, path } = this.place;
    const add = async () => {
      let key = "";
      const saved = await editor.save(() => {
        if (input.value === "") throw new Error("type the new key first");
        key = this.#parseKey(shape, input.value);
        return { ...this.#addition(key), conflict: `${path} has that key already, or is gone` };
      });
      if (!saved) return;
      input.value = "";
      this.#turnTo(0, this.#size < pageSize ? undefined : key);
    };
    const input = textInput(`New key of ${path}`, "New key", add);
    suggestNames(input, shape);
    return element(
      "div",
      { className: "tools" },
      input,
      button("Insert", `Insert in ${path}`, add),
    );
  }
}
