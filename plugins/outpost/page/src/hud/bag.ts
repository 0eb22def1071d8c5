// The bag, the recipes and the hotbar. What there is to show comes from the server's item table.

import { icon } from "../art/icons.js";
import type { Controls } from "../controls.js";
import { buildable } from "../map.js";
import type { Session } from "../session.js";
import type { Item } from "../types.js";
import { byId, element } from "./dom.js";
import { report } from "./notices.js";

function recipeButton(session: Session, { name, needs, about }: Item): HTMLElement {
  const costs = needs.map(({ item, count }) => {
    const className = session.count(item) < count ? "short" : "";
    return element("span", { className, title: item }, `${count}`, icon(item));
  });
  const properties = {
    className: costs.some((cost) => cost.className) ? "" : "ready",
    title: about,
    ariaLabel: `Craft ${name}`,
    onclick: () => report(session.client.send("Craft", { item: name })),
  };
  return element("button", properties, icon(name), element("b", {}, name), ...costs);
}

function stackButton(session: Session, { name, healing, about }: Item): HTMLElement {
  const properties = {
    title: `${name}: ${about}`,
    ariaLabel: `${session.count(name)} ${name}`,
    onclick: () => healing > 0 && report(session.client.send("Eat", { item: name })),
  };
  return element("button", properties, icon(name), element("b", {}, `${session.count(name)}`));
}

export function showBag(session: Session, controls: Controls): void {
  const { client } = session;
  const catalog = () => client.resource("Catalog")?.items ?? [];
  const draw = (): void => {
    const carried = catalog().filter(({ name }) => session.count(name) > 0);
    const recipes = catalog().filter(({ needs }) => needs.length > 0);
    byId("bag").replaceChildren(...carried.map((item) => stackButton(session, item)));
    byId("recipes").replaceChildren(...recipes.map((item) => recipeButton(session, item)));
    const slots = buildable.map((tile, i) => {
      const properties = {
        className: session.count(tile) > 0 ? "" : "empty",
        title: tile,
        ariaPressed: `${tile === controls.selected}`,
        onclick: () => ((controls.selected = tile), draw()),
      };
      const count = element("b", {}, `${session.count(tile)}`);
      return element("button", properties, element("kbd", {}, `${i + 1}`), icon(tile), count);
    });
    byId("hotbar").replaceChildren(...slots);
  };
  client.onResource("Catalog", draw);
  client.onEnter("Bag", draw);
  client.onChange("Bag", draw);
  addEventListener("keydown", ({ code }) => code.startsWith("Digit") && draw());

  const showCrafting = (_: unknown, { item }: { item: string }): void => {
    const seconds = catalog().find(({ name }) => name === item)?.seconds ?? 0;
    byId("crafting").textContent = `Crafting ${item}…`;
    byId("crafting").animate({ backgroundSize: ["0% 100%", "100% 100%"] }, 1000 * seconds);
  };
  client.onEnter("Crafting", showCrafting);
  client.onChange("Crafting", showCrafting);
  client.onLeave("Crafting", () => (byId("crafting").textContent = "Craft"));
}
