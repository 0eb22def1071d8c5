// One hint at a time, each until the player has done what it says.

import { buildable, distance } from "../map.js";
import type { Session } from "../session.js";
import { byId } from "./dom.js";

export function showGuide(session: Session): void {
  const { client } = session;
  const start = session.here;
  const has = (item: string, count = 1) => session.count(item) >= count;
  let built = false;
  client.onChange("Bag", (_, __, before) => {
    built ||= buildable.some((item) => session.count(item) < (before.items.get(item) ?? 0));
  });
  const hints: [string, () => boolean][] = [
    [
      "Walk with W, A, S and D. Monsters come for the golden beacon at night.",
      () => distance(session.here, start) > 2,
    ],
    [
      "Walk up to a tree, and hold the left button on it. Get 2 wood.",
      () => has("wood", 2) || has("pickaxe"),
    ],
    ["Now dig 2 stone out of the grey rock.", () => has("stone", 2) || has("pickaxe")],
    ["Click the pickaxe in the Craft list. It digs twice as fast.", () => has("pickaxe")],
    [
      "Right-click the grass to build a wall. Keys 1 to 4 choose what you build.",
      () => built || has("sword"),
    ],
    ["Orange veins in the rock are iron. Dig 2, and craft a sword.", () => has("sword")],
    [
      "Hold Space to fight. Turrets fight for you: keep the beacon alight!",
      () => has("crystal", 3),
    ],
  ];

  let step = 0;
  setInterval(() => {
    while (hints[step]?.[1]()) step++;
    byId("guide").hidden = step === hints.length;
    byId("guide-step").textContent = `First steps: ${step + 1} of ${hints.length}`;
    byId("hint").textContent = hints[step]?.[0] ?? "";
  }, 200);
}
