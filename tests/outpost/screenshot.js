// Usage: node screenshot.js FILE
// Takes the README's picture. The bots build the fort, and the rest is played through the page,
// with items that the script gives.

/* global session */

import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { connect } from "../../clients/typescript/dist/index.js";
import { Player, startBrowser, startGame } from "./game.js";

test("screenshot", async (t) => {
  const game = await startGame(t, { day_seconds: 3600 });
  await game.ctl("pause");
  await game.ctl("step", "7200");
  await game.ctl("resume");
  const ada = await Player.join(await startBrowser(t), game.url, "Ada");
  const bo = await connect(game.url);
  await bo.send("Rename", { name: "Bo" });
  const items = { wood: 5, stone: 7, iron: 3, crystal: 2, berry: 3, pickaxe: 1, turret: 3 };
  await game.give(ada.entity, items);
  await game.ctl("set", `${ada.entity}`, "Score.points=64");
  await game.ctl("set", `${bo.self}`, "Score.points=41");
  await game.place(bo.self, { x: 43, y: 39 });
  await game.place(ada.entity, { x: 43, y: 41 });
  await ada.untilDrawnAt({ x: 43, y: 41 });
  await ada.page.keyboard.press("4");
  for (const cell of [
    { x: 44, y: 39 },
    { x: 44, y: 42 },
  ]) {
    await ada.pointAt(cell);
    await ada.page.keyboard.press("e");
  }
  await game.ctl("set", "Siege.day=4", "Siege.record=3", "Siege.seconds_left=1");
  await ada.until(() => session.near("Monster", 7).length >= 3);
  await ada.pointAt({ x: 45, y: 40 });
  await bo.send("Say", { text: "They're at the gate!" });
  await bo.send("Propose", {
    to: ada.entity,
    gives: { item: "wall", count: 4 },
    wants: { item: "berry", count: 1 },
  });
  await ada.page.keyboard.down("Space");
  await sleep(1000);
  // The bots are spread out, so that their names can be read.
  const posts = { Bramble: { x: 38, y: 38 }, Flint: { x: 40, y: 43 }, Juniper: { x: 37, y: 41 } };
  for (const [entity, { text }] of bo.all("Name")) {
    if (posts[text]) await game.place(entity, posts[text]);
  }
  await sleep(200);
  await ada.page.screenshot({ path: process.argv[2] });
  bo.close();
});
