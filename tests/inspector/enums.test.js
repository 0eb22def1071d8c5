import assert from "node:assert/strict";

import {
  east,
  enter,
  eventually,
  expectRows,
  expectText,
  expectValue,
  middle,
  openEntity,
  openTab,
  pausedHoard,
  suite,
  west,
} from "./fixture.js";

const choice = (page, name) => page.getByRole("combobox", { name, exact: true });
const flag = (page, name) =>
  page.getByRole("group", { name: "Mind.status" }).getByRole("checkbox", { name });
const mindOf = async (daemon, id) => (await daemon.ctl("get", id)).entities[0].components.Mind;
const expectMind = (daemon, id, expected) =>
  eventually(async () => assert.deepEqual(await mindOf(daemon, id), expected));
const expectChosen = (select, label) =>
  eventually(async () => assert.equal(await select.locator(":checked").textContent(), label));

suite("enums", {
  async "are shown and chosen by name, whether closed, open or flags"(fixture) {
    const { page, daemon } = await openEntity(fixture, east, pausedHoard);
    await expectChosen(choice(page, "Mind.mood"), "asleep");
    await expectValue(choice(page, "Mind.owner"), "7");
    assert.ok(await flag(page, "cursed").isChecked());
    await choice(page, "Mind.mood").selectOption({ label: "afraid" });
    await flag(page, "wet").check();
    await enter(choice(page, "Mind.owner"), "nobody");
    await expectMind(daemon, east, { mood: -1, status: "9223372036854775809", owner: 0 });
    await enter(choice(page, "Mind.owner"), "me");
    await expectText(page.locator(".problem:visible"), /takes a number or one of nobody, not "me"/);
  },

  async "show a value that has no name as its number"(fixture) {
    const { page, daemon } = await openEntity(fixture, west, pausedHoard);
    await expectChosen(choice(page, "Mind.mood"), "9");
    await flag(page, "8").click();
    await choice(page, "Mind.mood").selectOption({ label: "angry" });
    await expectMind(daemon, west, { mood: 1, status: "1", owner: 0 });
  },

  async "are not saved while keys step through them, until Enter"(fixture) {
    const { page, daemon } = await openEntity(fixture, middle, pausedHoard);
    const written = [];
    page.on("request", (request) => {
      if (request.url().endsWith("/Update")) written.push(request.postDataJSON().set.Mind);
    });
    const mood = choice(page, "Mind.mood");
    for (const key of ["ArrowUp", "Escape", "ArrowDown", "ArrowDown", "Enter"])
      await mood.press(key);
    await expectMind(daemon, middle, { mood: 20, status: "3", owner: 0 });
    assert.deepEqual(written, [{ mood: "20" }]);
  },

  async "have their names in a query's cells and terms"(fixture) {
    const { page } = await fixture.open(pausedHoard);
    await openTab(page, "Query");
    await enter(page.locator("#query-show"), "Mind");
    const rows = [
      [middle, "calm", "wet|burning", "nobody"],
      [east, "asleep", "cursed", "7"],
      [west, "9", "wet|8", "nobody"],
    ];
    await expectRows(page, rows);
    const matches = {
      "Mind.status = burning|wet": [rows[0]],
      "Mind.mood > angry": rows.slice(1),
      "Mind.mood = 9": [rows[2]],
      "Mind.status = cursed Mind.owner != nobody": [rows[1]],
    };
    for (const [terms, expected] of Object.entries(matches)) {
      await enter(page.locator("#query-match"), terms);
      await expectRows(page, expected);
    }
    await enter(page.locator("#query-match"), "Mind.mood = glad");
    await expectText(
      page.locator("#query-notice"),
      'mood takes one of afraid, calm, angry, asleep, not "glad"',
    );
  },

  async "colour the map by name, and a value keeps its colour"(fixture) {
    const { page, daemon } = await fixture.open(pausedHoard);
    const legend = page.locator("#map-legend");
    const colourOf = (label) =>
      legend
        .locator(".key", { hasText: label })
        .locator("i")
        .evaluate((swatch) => swatch.style.background);
    await page.selectOption("#map-colour", "Mind.mood");
    await expectText(legend, /^Mind.mood\s+calm\s+9\s+asleep$/);
    const colours = await Promise.all(["calm", "9", "asleep"].map(colourOf));
    assert.equal(new Set(colours).size, 3);
    await page.selectOption("#map-colour", "Mind.status");
    await expectText(legend, /^Mind.status\s+wet\|burning\s+wet\|8\s+cursed$/);
    await daemon.ctl("despawn", middle);
    await page.selectOption("#map-colour", "Mind.mood");
    await expectText(legend, /^Mind.mood\s+9\s+asleep$/);
    assert.equal(await colourOf("asleep"), colours[2]);
  },
});
