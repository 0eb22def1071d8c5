import { trackDraft } from "./drafts.js";
import { inputFor } from "./field_input.js";
import { joinPath } from "./shapes.js";

/**
 * What the rows of a card share.
 * @typedef {object} Editor
 * @property {(change: () => Change) => Promise<boolean>} save says whether it worked
 * @property {() => void} saveDrafts saves all that is typed in the card
 * @property {(action: () => Promise<void>) => Promise<boolean>} attempt shows its error, if any
 * @property {() => void} clearProblem
 * @property {(path: string) => PartWindow | undefined} windowOf
 * @property {(path: string, window?: PartWindow) => void} setWindow closes it if there is none
 */

/** @param {string} field @returns {Comparison} */
export const isPresent = (field) => ({ field, op: "OP_NE", value: null });

/** @param {string} field @returns {Comparison} */
export const isAbsent = (field) => ({ field, op: "OP_EQ", value: null });

/** Locates one value in a card, and saves changes to it. */
export class Place {
  /**
   * @param {Editor} editor @param {Field} shape @param {string} path
   * @param {string} [holder] the innermost element, entry or optional that the value is or lies in
   */
  constructor(editor, shape, path, holder) {
    this.editor = editor;
    this.shape = shape;
    this.path = path;
    this.holder = holder;
  }

  /** @param {Field} shape @param {string} step @param {boolean} [removable] */
  part(shape, step, removable) {
    const path = joinPath(this.path, step);
    return new Place(this.editor, shape, path, removable ? path : this.holder);
  }

  /**
   * A write would make a missing holder anew, so it expects that the game has not removed it.
   * @param {NewValue} value @param {Comparison[]} expect @returns {Change}
   */
  change(value, ...expect) {
    if (this.holder !== undefined) expect.push(isPresent(this.holder));
    return { path: this.path, value, expect };
  }

  /** @param {NewValue} value @param {Comparison[]} expect */
  save(value, ...expect) {
    return this.editor.save(() => this.change(value, ...expect));
  }

  /** Makes the input of a scalar. */
  input() {
    const { editor } = this;
    const save = (/** @type {() => Scalar} */ value) => editor.save(() => this.change(value()));
    const input = inputFor(this.shape, this.path, save, editor);
    if ("parse" in input) trackDraft({ input, change: () => this.change(input.parse()) });
    return input;
  }
}
