import { formatValue, parseValue, typeName } from "./fields.js";

/**
 * Shows a field's live value, except while the user has focused or edited the input. Enter saves,
 * and Escape restores the live value.
 */
export class FieldInput {
  /** @type {Scalar} */
  #live = "";

  /**
   * @param {Field} field
   * @param {string} label
   * @param {(value: () => Scalar) => Promise<boolean>} save says whether it worked
   * @param {() => void} reverted
   */
  constructor(field, label, save, reverted) {
    const type = typeName(field);
    this.field = field;
    // A string needs a textarea, because an input would drop its line breaks.
    this.node = document.createElement(type === "string" ? "textarea" : "input");
    if (this.node instanceof HTMLTextAreaElement) this.node.rows = 1;
    Object.assign(this.node, {
      ariaLabel: label,
      title: type,
      spellcheck: false,
      autocomplete: "off",
    });
    const node = /** @type {HTMLElement} */ (this.node);

    if (type === "bool") {
      node.setAttribute("type", "checkbox");
      node.addEventListener("change", async () => {
        node.classList.add("edited");
        const saved = await save(() => node.matches(":checked"));
        if (saved) node.classList.remove("edited");
        else this.#revert();
      });
      return;
    }
    node.addEventListener("input", () => node.classList.add("edited"));
    node.addEventListener("keydown", async (event) => {
      if (event.key === "Escape") {
        this.#revert();
        reverted();
      }
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (!node.matches(".edited")) return;
      const saved = await save(() => parseValue(field, this.node.value));
      node.ariaInvalid = String(!saved);
      node.classList.toggle("edited", !saved);
    });
  }

  /** @param {Scalar} value */
  show(value) {
    this.#live = value;
    const typing = this.node === document.activeElement && this.node.type !== "checkbox";
    if (!typing && !this.node.matches(".edited")) this.#revert();
  }

  #revert() {
    const { node } = this;
    const text = formatValue(this.field, this.#live);
    if (node instanceof HTMLInputElement && node.type === "checkbox")
      node.checked = text === "true";
    else if (node.value !== text) node.value = text;
    if (node.matches(".edited")) node.classList.remove("edited");
    node.removeAttribute("aria-invalid");
  }
}
