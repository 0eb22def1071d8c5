import { errorMessage } from "../api.js";
import { element, setMessage } from "../dom.js";
import { select } from "../world.js";
import { FieldInput } from "./field_input.js";
import { typeName, valueAt } from "./fields.js";

/**
 * Holds the latest value of one component, relation or resource, and the functions that change it.
 * @typedef {object} CardModel
 * @property {Schema} type
 * @property {Struct} value
 * @property {string} [target] of a relation
 * @property {(field: string, value: Scalar) => Promise<void>} set
 * @property {() => Promise<void>} [remove]
 */

/** Fields that share a parent, such as a vector's, share a row. @param {Field[]} fields */
function rowsOf(fields) {
  /** @type {Map<string, Field[]>} */
  const rows = new Map();
  for (const field of fields) {
    const name = field.name.replace(/\.[^.]*$/, "");
    rows.set(name, [...(rows.get(name) ?? []), field]);
  }
  return [...rows];
}

/** Shows one component, relation or resource, with an input for each field. */
class Card {
  #problem = element("p", { className: "problem", role: "alert", hidden: true });
  /** @type {FieldInput[]} */
  #inputs = [];

  /** @param {CardModel} model */
  constructor(model) {
    this.model = model;
    const rows = rowsOf(model.type.fields).map(([name, fields]) => this.#row(name, fields));
    this.node = element("article", { className: "card" }, this.#heading(), ...rows, this.#problem);
  }

  /** @param {CardModel} model */
  show(model) {
    this.model = model;
    for (const input of this.#inputs) input.show(valueAt(model.value, input.field.name) ?? "");
  }

  #heading() {
    const { type, target, remove } = this.model;
    const heading = element("div", { className: "heading" }, element("h2", {}, type.name));
    if (target) {
      heading.append(
        "→",
        element("button", { className: "link", onclick: () => select(target) }, target),
      );
    } else if (type.fields.length === 0) {
      heading.append(element("small", {}, "tag"));
    }
    if (remove) heading.append(this.#removeButton(remove));
    return heading;
  }

  /**
   * Removing takes two presses, because the world is live and there is no undo.
   * @param {() => Promise<void>} remove
   */
  #removeButton(remove) {
    const label = `Remove ${this.model.type.name}`;
    const button = element("button", { className: "quiet remove", title: label });
    const arm = (/** @type {boolean} */ armed) => {
      button.classList.toggle("armed", armed);
      button.textContent = armed ? "Remove?" : "×";
      button.ariaLabel = armed ? `${label}? Press again.` : label;
    };
    arm(false);
    button.addEventListener("blur", () => arm(false));
    button.addEventListener("click", () => {
      const confirmed = button.matches(".armed");
      arm(!confirmed);
      if (confirmed) this.#attempt(remove);
    });
    return button;
  }

  /** @param {string} name @param {Field[]} fields */
  #row(name, fields) {
    const cells = fields.map((field) => {
      const input = new FieldInput(
        field,
        `${this.model.type.name}.${field.name}`,
        (value) => this.#attempt(() => this.model.set(field.name, value())),
        () => setMessage(this.#problem),
      );
      this.#inputs.push(input);
      const nested = field.name !== name;
      const note = element(
        "small",
        {},
        nested ? field.name.slice(name.length + 1) : typeName(field),
      );
      return element("label", {}, ...(nested ? [note, input.node] : [input.node, note]));
    });
    const className = `field ${["one", "pair"][fields.length - 1] ?? "several"}`;
    return element(
      "div",
      { className },
      element("span", { title: name }, name),
      element("div", {}, ...cells),
    );
  }

  /** @param {() => Promise<void>} change */
  async #attempt(change) {
    try {
      await change();
      setMessage(this.#problem);
      return true;
    } catch (error) {
      setMessage(this.#problem, errorMessage(error));
      return false;
    }
  }
}

/**
 * Shows a list of cards and reuses the existing ones, so that an edit in progress survives when
 * other components are added or removed.
 */
export class Cards {
  /** @type {Map<string, Card>} */
  #cards = new Map();

  /** @param {HTMLElement} parent */
  constructor(parent) {
    this.parent = parent;
  }

  /** @param {CardModel[]} all in an order that is the same each time */
  show(all) {
    const wanted = new Map(all.map((model) => [JSON.stringify([model.type, model.target]), model]));
    for (const [key, card] of this.#cards) {
      if (wanted.has(key)) continue;
      card.node.remove();
      this.#cards.delete(key);
    }
    [...wanted].forEach(([key, model], index) => {
      const card = this.#cards.get(key) ?? new Card(model);
      if (!this.#cards.has(key))
        this.parent.insertBefore(card.node, this.parent.children[index] ?? null);
      this.#cards.set(key, card);
      card.show(model);
    });
  }
}
