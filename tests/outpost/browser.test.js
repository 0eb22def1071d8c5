// Two people play outpost in Chromium. Each test goes on from the one before.

/* global session */

import assert from "node:assert/strict";
import { test } from "node:test";

import { connect } from "../../clients/typescript/dist/index.js";
import { eventually } from "../players/harness/index.js";
import { Player, startBrowser, startGame } from "./game.js";

const markup = `<img src=x onerror="document.title='hacked'"> &amp;`;
const bagOf = (player) =>
  player.page.locator("#bag button").evaluateAll((all) => all.map((slot) => slot.ariaLabel));
const untilCarrying = (player, label) => player.page.getByLabel(label, { exact: true }).waitFor();
const untilTile = (player, cell, tile) =>
  player.until(([cell, tile]) => session.map.tileAt(cell) === tile, [cell, tile]);

test("two people play outpost", async (t) => {
  const game = await startGame(t, { bots: 0, day_seconds: 3600 });
  const browser = await startBrowser(t);
  const { url } = game;
  const small = { viewport: { width: 900, height: 600 } };
  const [ada, bo] = await Promise.all([
    Player.join(browser, url, "<b>Ada</b>", small),
    Player.join(browser, url, "Bo", small),
  ]);
  const tree = { x: 32, y: 35 };

  await t.test("each sees the other walk, and both agree where the walk ends", async () => {
    for (const [walker, watcher] of [
      [ada, bo],
      [bo, ada],
    ]) {
      const start = await walker.page.evaluate(() => session.here.y);
      await walker.page.keyboard.down("s");
      await watcher.until(([who, y]) => session.drawnAt(who)?.y > y + 1, [walker.entity, start]);
      await walker.page.keyboard.up("s");
      const drawnBy = ({ page }) => page.evaluate((who) => session.drawnAt(who), walker.entity);
      await eventually(async () => assert.deepEqual(await drawnBy(watcher), await drawnBy(walker)));
    }
  });

  await t.test(
    "one digs and builds, is told of a refusal, and the other sees the map",
    async () => {
      await untilTile(bo, tree, "tree");
      await game.place(ada.entity, { x: 34, y: 35 });
      await ada.untilDrawnAt({ x: 34, y: 35 });
      await ada.pointAt(tree);
      await ada.page.mouse.down({ button: "right" });
      await ada.page.mouse.up({ button: "right" });
      await ada.page.getByText("build on open grass").waitFor();

      await ada.page.mouse.down();
      await untilCarrying(ada, "1 wood");
      await ada.page.mouse.up();
      await untilTile(bo, tree, "grass");
      await ada.page.keyboard.press("e");
      await untilTile(bo, tree, "wall");
      await untilCarrying(ada, "3 wall");
    },
  );

  await t.test("a recipe is crafted", async () => {
    await ada.page.getByLabel("Craft torch").click();
    await untilCarrying(ada, "3 torch");
    assert.deepEqual(await bagOf(ada), ["3 wall", "3 torch"]);
  });

  await t.test("they trade, and an offer is hidden from a third player", async () => {
    await game.place(bo.entity, { x: 35, y: 35 });
    await game.give(bo.entity, { crystal: 5 });
    await ada.until(() => session.near("Name", 2).length === 1);
    await ada.page.keyboard.press("t");
    await ada.page.getByLabel("You give", { exact: true }).selectOption("torch");
    await ada.page.getByLabel("You get", { exact: true }).selectOption("crystal");
    await ada.page.getByLabel("How many you get").fill("2");
    await ada.page.getByRole("button", { name: "Offer" }).click();
    await bo.page.getByText("<b>Ada</b> offers 1 torch for 2 crystal").waitFor();

    const third = await connect(url);
    const seen = [third.get(ada.entity, "Name")?.text, third.all("Offer").size];
    third.close();
    assert.deepEqual(seen, ["<b>Ada</b>", 0]);

    await bo.page.getByRole("button", { name: "Accept" }).click();
    await Promise.all([untilCarrying(ada, "2 crystal"), untilCarrying(bo, "3 crystal")]);
    assert.deepEqual(await bagOf(bo), ["3 crystal", "4 wall", "3 torch"]);
  });

  await t.test("each page is sent only its own bag", async () => {
    for (const { page, entity } of [ada, bo]) {
      assert.deepEqual(await page.evaluate(() => [...session.client.all("Bag").keys()]), [entity]);
    }
  });

  await t.test("markup in a name or a message stays text", async () => {
    await ada.say(markup);
    assert.equal(await bo.page.locator("#lines li").textContent(), `<b>Ada</b> ${markup}`);
    await bo.page.locator("#leaders").getByText("<b>Ada</b>").waitFor();
    assert.equal(await bo.page.locator("img, bdi *").count(), 0);
  });

  await t.test("characters and walls survive a restart, with or without a reload", async () => {
    await game.stop();
    await bo.page.getByText("Reconnecting").waitFor();
    await game.startAgain();
    await ada.page.reload();
    await untilCarrying(ada, "2 crystal");
    assert.equal(await ada.page.getByLabel("Your name").inputValue(), "<b>Ada</b>");
    await ada.untilDrawnAt({ x: 34, y: 35 });
    await untilTile(ada, tree, "wall");

    await bo.until(() => session.client.status === "connected");
    await bo.say("still here");
    await ada.page.getByText("Bo still here").waitFor();
  });

  assert.deepEqual([...ada.errors, ...bo.errors], []);
});
