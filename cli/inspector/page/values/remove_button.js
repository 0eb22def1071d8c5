import { element } from "../dom.js";

/** Removing takes two separate presses, because the world is live and there is no undo. */
export class RemoveButton {
  node = element("button", { className: "quiet remove" });

  /** @param {string} verb @param {string} what @param {() => void} remove */
  constructor(verb, what, remove) {
    this.verb = verb;
    this.node.title = `${verb} ${what}`;
    this.arm(false);
    this.node.addEventListener("blur", () => this.arm(false));
    this.node.addEventListener("keydown", (event) => event.repeat && event.preventDefault());
    this.node.addEventListener("click", ({ detail: clicks }) => {
      if (clicks > 1) return;
      const confirmed = this.node.matches(".armed");
      this.arm(!confirmed);
      if (confirmed) remove();
    });
  }

  /** @param {boolean} armed */
  arm(armed) {
    const { node } = this;
    node.classList.toggle("armed", armed);
    node.textContent = armed ? `${this.verb}?` : "×";
    node.ariaLabel = armed ? `${node.title}? Press again.` : node.title;
  }
}
