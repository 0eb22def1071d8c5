import { codeOf, errorMessage } from "../api.js";
import { element, setMessage } from "../dom.js";
import { entityLink } from "../live_table.js";
import { draftsIn, saveDrafts } from "./drafts.js";
import { isFlags } from "./enums.js";
import { outlineOf, partOf } from "./outline.js";
import { Place } from "./place.js";
import { RemoveButton } from "./remove_button.js";
import { isScalar } from "./shapes.js";
import { groupRow, rowFor } from "./tree.js";

/** @import { Editor } from "./place.js" */
/** @import { Windows } from "./read.js" */

/**
 * Holds the latest value of one component, relation or resource, and the functions that change it.
 * @typedef {object} CardModel
 * @property {Schema} type
 * @property {Row["cells"]} cells
 * @property {string} [target] of a relation
 * @property {(value: Record<string, NewValue>, expect: Comparison[]) => Promise<void>} set
 * @property {() => Promise<void>} [remove]
 */

/**
 * Makes a row for each field, except that scalars with one parent, such as a vector's, share a row.
 * @param {Schema} type @param {Editor} editor
 */
function rowsOf(type, editor) {
  /** @type {Map<string, {name: string, parts: [string, Place][]}>} */
  const groups = new Map();
  for (const field of type.fields) {
    const shares = isScalar(field) && !isFlags(field);
    const name = shares ? field.name.replace(/\.[^.]*$/, "") : field.name;
    const group = groups.get(name) ?? { name, parts: [] };
    const place = new Place(editor, field, `${type.name}.${field.name}`);
    group.parts.push([field.name.slice(name.length + 1), place]);
    groups.set(name, group);
  }
  return [...groups.values()].map(({ name, parts }) => ({
    steps: name.split("."),
    row: parts[0][0] === "" ? rowFor(name, parts[0][1]) : groupRow(name, parts),
  }));
}

/** Shows one component, relation or resource, with a row for each field. */
class Card {
  #problem = element("p", { className: "problem", role: "alert", hidden: true });
  #failures = 0;
  #rows;

  /** @param {CardModel} model @param {Cards} cards */
  constructor(model, { windows, windowsChanged }) {
    this.model = model;
    const keyOf = (/** @type {string} */ path) => `${model.target ?? ""}:${path}`;
    this.#rows = rowsOf(model.type, {
      save: (change) => this.#attempt(() => this.#save([change()])),
      saveDrafts: () => this.#saveDrafts(),
      attempt: (action) => this.#attempt(action),
      clearProblem: () => setMessage(this.#problem),
      windowOf: (path) => windows.get(keyOf(path)),
      setWindow(path, window) {
        if (window) windows.set(keyOf(path), window);
        else windows.delete(keyOf(path));
        windowsChanged();
      },
    });
    const rows = this.#rows.map(({ row }) => row.node);
    this.node = element("article", { className: "card" }, this.#heading(), ...rows, this.#problem);
  }

  /** @param {CardModel} model */
  show(model) {
    this.model = model;
    /** @type {Outline | undefined} */
    const outline = outlineOf(model.cells);
    for (const { steps, row } of this.#rows) row.show(steps.reduce(partOf, outline));
  }

  #heading() {
    const { type, target, remove } = this.model;
    const heading = element("div", { className: "heading" }, element("h2", {}, type.name));
    if (target) {
      heading.append("→", entityLink(target));
    } else if (type.fields.length === 0) {
      heading.append(element("small", {}, "tag"));
    }
    heading.append(this.#draftButtons());
    if (remove)
      heading.append(new RemoveButton("Remove", type.name, () => this.#attempt(remove)).node);
    return heading;
  }

  /** The style sheet shows these while the card has a draft. */
  #draftButtons() {
    const discard = () => {
      for (const { input } of draftsIn(this.node)) input.revert();
      setMessage(this.#problem);
    };
    return element(
      "span",
      { className: "unsaved" },
      "unsaved",
      element("button", { className: "link", onclick: () => this.#saveDrafts() }, "Save"),
      element("button", { className: "link", onclick: discard }, "Discard"),
    );
  }

  #saveDrafts() {
    const drafts = draftsIn(this.node);
    if (drafts.length > 0) this.#attempt(() => saveDrafts(drafts, (all) => this.#save(all)));
  }

  /** Makes one write of them all. @param {Change[]} changes */
  async #save(changes) {
    const values = changes.map(({ path, value }) => [path.slice(path.indexOf(".") + 1), value]);
    const expect = changes.flatMap((change) => change.expect);
    try {
      await this.model.set(Object.fromEntries(values), expect);
    } catch (error) {
      if (codeOf(error) !== "ABORTED" || expect.length === 0) throw error;
      const paths = changes.flatMap((change) => (change.expect.length > 0 ? change.path : []));
      throw new Error(
        changes[0].conflict ?? `${paths.join(" or ")} changed meanwhile, so nothing was saved`,
      );
    }
  }

  /** @param {() => Promise<void>} change */
  async #attempt(change) {
    const failures = this.#failures;
    try {
      await change();
      // A slow change must not hide the failure of one that began after it.
      if (this.#failures === failures) setMessage(this.#problem);
      return true;
    } catch (error) {
      this.#failures += 1;
      setMessage(this.#problem, errorMessage(error));
      return false;
    }
  }
}

/** @type {WeakMap<Schema, string>} */
const spellings = new WeakMap();

/** Equal types have equal spellings, in whichever Describe they came. @param {Schema} type */
function spellingOf(type) {
  const spelling = spellings.get(type) ?? JSON.stringify(type);
  spellings.set(type, spelling);
  return spelling;
}

/**
 * Shows a list of cards and reuses the existing ones, so that an edit in progress survives when
 * other components are added or removed.
 */
export class Cards {
  /** @type {Map<string, Card>} */
  #cards = new Map();

  /** What is open stays so when another entity is chosen. @type {Windows} */
  windows = new Map();

  /** @param {HTMLElement} parent @param {() => void} windowsChanged */
  constructor(parent, windowsChanged) {
    this.parent = parent;
    this.windowsChanged = windowsChanged;
  }

  /** @param {CardModel[]} all in an order that is the same each time */
  show(all) {
    const wanted = new Map(
      all.map((model) => [`${model.target} ${spellingOf(model.type)}`, model]),
    );
    for (const [key, card] of this.#cards) {
      if (wanted.has(key)) continue;
      card.node.remove();
      this.#cards.delete(key);
    }
    [...wanted].forEach(([key, model], index) => {
      const card = this.#cards.get(key) ?? new Card(model, this);
      if (!this.#cards.has(key))
        this.parent.insertBefore(card.node, this.parent.children[index] ?? null);
      this.#cards.set(key, card);
      card.show(model);
    });
  }
}
