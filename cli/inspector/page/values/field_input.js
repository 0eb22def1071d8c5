import { element } from "../dom.js";
import { EnumSelect, FlagsInput } from "./enum_inputs.js";
import { isClosed, isFlags, membersOf } from "./enums.js";
import { formatValue, parseValue } from "./fields.js";
import { isCut } from "./outline.js";
import { describeShape, typeName } from "./shapes.js";

/** @import { Editor } from "./place.js" */
/** Says whether saving worked. @typedef {(value: () => Scalar) => Promise<boolean>} Save */

/**
 * Makes the input that suits a scalar.
 * @param {Field} field @param {string} path @param {Save} save @param {Editor} editor
 */
export function inputFor(field, path, save, editor) {
  if (isFlags(field)) return new FlagsInput(field, path, save);
  return new (isClosed(field) ? EnumSelect : FieldInput)(field, path, save, editor);
}

/** @type {WeakMap<Field, string>} */
const suggestionIds = new WeakMap();

/** Offers an enum's names while the user types. @param {Element} input @param {Field} field */
export function suggestNames(input, field) {
  if (!field.enumeration) return;
  const id = suggestionIds.get(field) ?? `names-${document.querySelectorAll("datalist").length}`;
  if (!suggestionIds.has(field)) {
    const options = membersOf(field).map(({ name }) => new Option(name));
    document.body.append(element("datalist", { id }, ...options));
  }
  suggestionIds.set(field, id);
  input.setAttribute("list", id);
}

/**
 * Shows a field's live value, except while the user has focused or edited the input. Enter saves
 * the card, and Escape restores the live value.
 */
class FieldInput {
  /** @type {Outline | undefined} */
  #live;

  /** @param {Field} field @param {string} path @param {Save} save @param {Editor} editor */
  constructor(field, path, save, editor) {
    const type = typeName(field);
    this.field = field;
    this.path = path;
    // A string needs a textarea, because an input would drop its line breaks.
    this.node = document.createElement(type === "string" ? "textarea" : "input");
    if (this.node instanceof HTMLTextAreaElement) this.node.rows = 1;
    Object.assign(this.node, { ariaLabel: path, spellcheck: false, autocomplete: "off" });
    const node = /** @type {HTMLElement} */ (this.node);
    suggestNames(node, field);

    if (type === "bool") {
      node.setAttribute("type", "checkbox");
      node.addEventListener("change", async () => {
        node.classList.add("saving");
        const saved = await save(() => node.matches(":checked"));
        node.classList.remove("saving");
        if (!saved) this.revert();
      });
      return;
    }
    node.addEventListener("input", () => node.classList.add("edited"));
    node.addEventListener("keydown", (event) => {
      if (event.key === "Escape") {
        this.revert();
        editor.clearProblem();
      }
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      editor.saveDrafts();
    });
  }

  parse() {
    return parseValue(this.field, this.node.value, this.path.slice(this.path.indexOf(".") + 1));
  }

  /** @param {Outline | undefined} value */
  show(value) {
    this.#live = value;
    const typing = this.node === document.activeElement && this.node.type !== "checkbox";
    if (!typing && !this.node.matches(".edited, .saving")) this.revert();
  }

  revert() {
    const { node, field } = this;
    const live = this.#live;
    const whole = live !== undefined && typeof live !== "object";
    const text = whole ? formatValue(field, live) : `${isCut(live) ? live.start : ""}…`;
    node.disabled = !whole;
    node.title = isCut(live) ? "Too long to edit here" : describeShape(field);
    if (node instanceof HTMLInputElement && node.type === "checkbox")
      node.checked = text === "true";
    else if (node.value !== text) node.value = text;
    if (node.matches(".edited")) node.classList.remove("edited");
    node.removeAttribute("aria-invalid");
  }
}
