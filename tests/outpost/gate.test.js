// Ada plays the two worlds of scripts/play --two in Chromium. Bo stays in the north.

/* global session */

import assert from "node:assert/strict";
import { test } from "node:test";

import { connect } from "../../clients/typescript/dist/index.js";
import { defer, until } from "../players/harness/index.js";
import { Player, startBrowser, startTwoGames } from "./game.js";

test("a player walks through the gate and back, and chats across it", async (t) => {
  const [{ north, south }, browser] = await Promise.all([
    startTwoGames(t, { bots: 0, day_seconds: 3600 }),
    startBrowser(t),
  ]);
  const ada = await Player.join(browser, north.url, "Ada", {
    viewport: { width: 900, height: 600 },
  });
  const { page } = ada;
  const untilIn = async (world) => {
    await ada.until(() => window.session?.canAct);
    await page.locator("#world").getByText(world).waitFor();
    await page.getByLabel("7 iron", { exact: true }).waitFor();
    assert.equal(await page.getByLabel("Your name").inputValue(), "Ada");
  };
  const walkIntoGate = async (game, outcome) => {
    await ada.until(() => session.client.pending === 0);
    await game.place(await page.evaluate(() => session.client.self), { x: 46, y: 40 });
    await ada.untilDrawnAt({ x: 46, y: 40 });
    await page.keyboard.down("d");
    await page.getByText(outcome).waitFor({ state: "attached" });
    await page.keyboard.up("d");
  };

  // A newcomer at the south is sent to the north.
  const bo = await connect(south.url);
  defer(t, () => bo.close());
  assert.equal(bo.resource("Gate").from, "north");
  await bo.send("Rename", { name: "Bo" });
  const heard = [];
  bo.onEvent("Said", ({ world, name, text }) => heard.push(`${world} ${name} ${text}`));

  await north.give(ada.entity, { iron: 7 });
  await south.ctl("spawn", "Name.text=Ada");
  await walkIntoGate(north, "south turned you back: somebody there has your name");
  await south.ctl("despawn", "Name.text=Ada");
  await walkIntoGate(north, "Welcome to south");
  await untilIn("south");

  await bo.send("Say", { text: "how is it?" });
  await page.getByText("north Bo how is it?").waitFor();
  await ada.say("warm");
  await until(() => heard.includes("south Ada warm"));

  await page.reload();
  await untilIn("south");
  await walkIntoGate(south, "Welcome to north");
  await untilIn("north");
  await until(() => bo.all("Name").size === 2);
  assert.deepEqual(ada.errors, []);
});
