// These inputs choose an enum's value by name.

import { element, rebuild } from "../dom.js";
import { bitsOf, membersOf, numberOf, splitFlags } from "./enums.js";

/** @import { Save } from "./field_input.js" */
/** @import { Editor } from "./place.js" */

/** @param {Field} shape */
const optionsOf = (shape) =>
  membersOf(shape).map(({ name, bits }) => new Option(name, numberOf(shape, bits)));

/**
 * Chooses one value. A choice from the open list is saved at once. Keys that step through the
 * closed list save nothing until Enter, or the world would get every value on the way.
 */
export class EnumSelect {
  #live = "";
  #unnamed = element("option", { disabled: true });

  /** @param {Field} shape @param {string} label @param {Save} save @param {Editor} editor */
  constructor(shape, label, save, editor) {
    const node = (this.node = element("select", { ariaLabel: label }, ...optionsOf(shape)));
    let stepping = false;
    const commit = async () => {
      node.classList.remove("edited");
      node.classList.add("saving");
      const saved = await save(() => node.value);
      node.classList.remove("saving");
      if (!saved) this.revert();
    };
    node.addEventListener("change", () => {
      if (stepping) node.classList.add("edited");
      else commit();
    });
    node.addEventListener("keydown", (event) => {
      stepping = true;
      setTimeout(() => (stepping = false));
      if (event.key === "Escape") {
        this.revert();
        editor.clearProblem();
      }
      if (event.key !== "Enter" || !node.matches(".edited")) return;
      event.preventDefault();
      editor.saveDrafts();
    });
  }

  parse() {
    return this.node.value;
  }

  /** @param {Outline | undefined} value */
  show(value) {
    this.node.disabled = value === undefined;
    this.#live = String(value ?? "");
    if (!this.node.matches(".edited, .saving") && this.node.value !== this.#live) this.revert();
  }

  revert() {
    const { node } = this;
    this.#unnamed.remove();
    node.value = this.#live;
    if (node.selectedIndex < 0) {
      this.#unnamed.textContent = this.#live;
      node.append(this.#unnamed);
      this.#unnamed.selected = true;
    }
    node.classList.remove("edited");
    node.removeAttribute("aria-invalid");
  }
}

/** Has a checkbox for each flag, and one for any bits that are set but have no name. */
export class FlagsInput {
  #bits = 0n;
  #saving = 0;
  /** @type {[HTMLInputElement, bigint][]} */
  #boxes = [];

  /** @param {Field} shape @param {string} label @param {Save} save */
  constructor(shape, label, save) {
    this.shape = shape;
    this.save = save;
    this.node = element("span", { className: "flags", role: "group", ariaLabel: label });
  }

  /** @param {Outline | undefined} value */
  show(value) {
    this.node.inert = value === undefined;
    if (this.#saving > 0) return;
    this.#bits = typeof value === "object" ? 0n : bitsOf(this.shape, value ?? 0);
    const { unnamed } = splitFlags(this.shape, this.#bits);
    rebuild(this.node, String(unnamed), () => {
      const flags = [
        ...membersOf(this.shape),
        { name: numberOf(this.shape, unnamed), bits: unnamed },
      ];
      this.#boxes = [];
      return flags.filter(({ bits }) => bits !== 0n).map(({ name, bits }) => this.#box(name, bits));
    });
    this.#tick();
  }

  #tick() {
    for (const [box, bits] of this.#boxes) box.checked = (this.#bits & bits) === bits;
  }

  /** @param {string} name @param {bigint} bits */
  #box(name, bits) {
    const box = element("input", { type: "checkbox" });
    this.#boxes.push([box, bits]);
    box.addEventListener("change", async () => {
      const before = this.#bits;
      this.#bits = box.checked ? before | bits : before & ~bits;
      ++this.#saving;
      const saved = await this.save(() => numberOf(this.shape, this.#bits));
      --this.#saving;
      if (!saved) this.#bits = before;
      this.#tick();
    });
    return element("label", {}, box, name);
  }
}
