export const byId = <T extends HTMLElement = HTMLElement>(id: string): T =>
  document.getElementById(id) as T;

// A clicked button would keep the focus, and take Enter and Space from the game.
addEventListener("mousedown", (event) => {
  if ((event.target as Element).closest("button")) event.preventDefault();
});

/** A string among the children becomes a text node, so a player's text is never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Handles a form in the page, and then gives the keyboard back to the game. */
export function onSubmit(id: string, submit: () => unknown): void {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    (document.activeElement as HTMLElement | null)?.blur();
    submit();
  });
}

/** Handles a key, unless the player is typing or on a button. */
export function onKey(key: string, press: () => void): void {
  addEventListener("keydown", (event) => {
    const busy = key === "Enter" ? "input, select, button" : "input, select";
    if (event.code !== key || event.ctrlKey || event.metaKey) return;
    if ((event.target as Element).matches(busy)) return;
    event.preventDefault();
    press();
  });
}
