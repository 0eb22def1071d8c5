// A draft is a value that the user has typed but not saved. Its input has the class "edited".

/**
 * @typedef {object} DraftInput
 * @property {HTMLElement & {value: string}} node
 * @property {() => Scalar} parse throws if the text is no value
 * @property {() => void} revert shows the world's value again
 *
 * @typedef {{input: DraftInput, change: () => Change}} Draft
 */

/** @type {WeakMap<Element, Draft>} */
const drafts = new WeakMap();

/** @param {Draft} draft */
export const trackDraft = (draft) => void drafts.set(draft.input.node, draft);

/** @param {Element} parent */
export const draftsIn = (parent) =>
  [...parent.querySelectorAll(".edited")].flatMap((node) => drafts.get(node) ?? []);

/**
 * Saves all of the drafts or none, and marks those that are to blame.
 * @param {Draft[]} all @param {(changes: Change[]) => Promise<void>} save
 */
export async function saveDrafts(all, save) {
  const nodes = all.map(({ input }) => input.node);
  const texts = nodes.map(({ value }) => value);
  for (const node of nodes) node.removeAttribute("aria-invalid");
  let blamed = nodes;
  try {
    const changes = all.map(({ input, change }) => {
      blamed = [input.node];
      return change();
    });
    blamed = nodes;
    await save(changes);
  } catch (error) {
    for (const node of blamed) node.ariaInvalid = String(node.matches(".edited"));
    throw error;
  }
  // What was typed during the save is still a draft.
  nodes.forEach((node, index) => node.value === texts[index] && node.classList.remove("edited"));
}
