// Strings reach the document only through these functions, as text nodes and properties and never
// as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/** Returns an element of index.html. @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Returns an element of index.html, and checks that it has the given class.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function typedById(id, type) {
  const found = byId(id);
  if (found instanceof type) return found;
  throw new TypeError(`#${id} is no ${type.name}`);
}

/**
 * Sets a node's text only if it differs, so that the user's text selection survives a refresh.
 * @param {Element} node @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Shows a message in a node, or hides the node if the message is empty.
 * @param {HTMLElement} node
 */
export function setMessage(node, text = "") {
  setText(node, text);
  node.hidden = text === "";
}

/** @type {WeakMap<Element, string>} */
const lastKeys = new WeakMap();

/**
 * Replaces the children only when `inputs` have changed since the previous call, so that focus and
 * typing survive a refresh.
 * @param {Element} parent @param {unknown} inputs @param {() => Node[]} build
 */
export function rebuild(parent, inputs, build) {
  const key = JSON.stringify(inputs);
  if (lastKeys.get(parent) === key) return;
  lastKeys.set(parent, key);
  parent.replaceChildren(...build());
}
