import { byId } from "./dom.js";
import { fromUrl, onNavigation, replaceUrl } from "./url.js";

/** @param {Element} tab */
const panelOf = (tab) => byId(tab.getAttribute("aria-controls") ?? "");

/** Selects a panel's tab, and sends the panel the event "shown". @param {string} id */
export function showPanel(id) {
  const chosen = document.querySelector(`[aria-controls="${id}"]`);
  for (const tab of chosen?.parentElement?.querySelectorAll("button") ?? []) {
    tab.setAttribute("aria-selected", String(tab === chosen));
    tab.tabIndex = tab === chosen ? 0 : -1;
    panelOf(tab).hidden = tab !== chosen;
  }
  byId(id).dispatchEvent(new Event("shown"));
}

/** A list with `data-url` keeps its tab in the URL, under that name. @param {Element} list */
function startList(list) {
  const tabs = [...list.querySelectorAll("button")];
  const name = list.getAttribute("data-url");
  const follow = () => {
    const named = name && tabs.find((tab) => panelOf(tab).id === fromUrl(name));
    showPanel(panelOf(named || tabs[0]).id);
  };
  if (name) onNavigation(follow);
  tabs.forEach((tab, index) => {
    tab.addEventListener("click", () => {
      if (name) replaceUrl({ [name]: panelOf(tab).id });
      showPanel(panelOf(tab).id);
    });
    tab.addEventListener("keydown", ({ key }) => {
      const moves = {
        ArrowLeft: index - 1,
        ArrowRight: (index + 1) % tabs.length,
        Home: 0,
        End: -1,
      };
      if (!(key in moves)) return;
      const next = tabs.at(moves[/** @type {keyof moves} */ (key)]);
      next?.focus();
      next?.click();
    });
  });
  follow();
}

export function startTabs() {
  document.querySelectorAll('[role="tablist"]').forEach(startList);
  const expand = byId("dock-expand");
  expand.addEventListener("click", () => {
    expand.textContent = document.body.classList.toggle("expanded") ? "Show the map" : "Expand";
  });
}
