import assert from "node:assert/strict";

import {
  button,
  east,
  enter,
  eventually,
  expand,
  expectRows,
  expectText,
  expectValue,
  field,
  markup,
  middle,
  openEntity,
  openTab,
  pausedHoard,
  pressTwice,
  suite,
} from "./fixture.js";

const problemOf = (page) => page.locator(".card .problem:visible");
const choice = (page, name) => page.getByRole("combobox", { name, exact: true });

/** Waits until this part of the middle entity has the value. */
const expectStored = (daemon, pick, expected) =>
  eventually(async () =>
    assert.deepEqual(pick((await daemon.ctl("get", middle)).entities[0]), expected),
  );

/** Holds back the page's reads, so that it shows what the world held before. */
async function freezeValues(page) {
  await new Promise((held) => page.route("**/Values", held));
}

/** Sends an Update as another client would. */
async function updateBehind({ url }, request) {
  const response = await fetch(`${url}api/Update`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
  });
  assert.equal(response.status, 200, await response.text());
}

suite("containers", {
  async "show a preview, and open to any depth"(fixture) {
    const { page } = await openEntity(fixture, middle, pausedHoard);
    await expectText(
      button(page, "Bag.slots"),
      "slots\n2\n[{item: sword, count: 1}, {item: potion, count: 5}]",
    );
    await expectText(button(page, "Body.wounds"), "wounds\n6\n[0, 0, 0, 0, 0, 0]");
    await expectValue(field(page, "Body.position.1"), "0");
    await expand(page, "Bag.quests", "Bag.quests.2", "Bag.quests.2.steps");
    await expectText(button(page, "Bag.quests.2"), /^shield\n/);
    await expectValue(field(page, "Bag.quests.2.steps.1"), markup);
    await expectValue(field(page, "Bag.quests.2.reward.count"), "2");
    await expand(page, "Bag.quests");
    await field(page, "Bag.quests.2.steps.1").waitFor({ state: "detached" });
  },

  async "of a list gain, change and lose elements, but not by a double click"(fixture) {
    const { page, daemon } = await openEntity(fixture, middle, pausedHoard);
    await expand(page, "Bag.slots", "Body.wounds");
    await button(page, "Append to Bag.slots").click();
    await enter(field(page, "Bag.slots.2.count"), "9");
    await choice(page, "Bag.slots.1.item").selectOption({ label: "shield" });
    await enter(field(page, "Body.wounds.4"), "-3");
    await button(page, "Remove Bag.slots.1").dblclick();
    await pressTwice(page, "Remove Bag.slots.0");
    await expectStored(daemon, ({ components }) => [components.Bag.slots, components.Body.wounds], [
      [
        { item: 2, count: 5 },
        { item: 3, count: 9 },
      ],
      [0, 0, 0, 0, -3, 0],
    ]);
    await field(page, "Bag.slots.2.count").waitFor({ state: "detached" });
    await enter(field(page, "Bag.slots.0.count"), "65536");
    await expectText(problemOf(page), /Bag\.slots\.0\.count/);
  },

  async "of a map take any text as a key, and never overwrite an entry that exists"(fixture) {
    const { page, daemon } = await openEntity(fixture, middle, pausedHoard);
    await expand(page, "Bag.prices");
    await expectValue(field(page, "Bag.prices.rope"), "9223372036854775807");
    await enter(field(page, "Bag.prices.__proto__"), "11");
    await enter(field(page, "Bag.prices.a\\.b\\\\c"), "12");
    await enter(field(page, "Bag.prices."), "14");
    await pressTwice(page, `Remove Bag.prices.${markup}`);
    await enter(field(page, "New key of Bag.prices"), "x.0 🪐");
    await enter(field(page, "Bag.prices.x\\.0 🪐"), "15");
    await enter(field(page, "New key of Bag.prices"), "rope");
    await expectText(problemOf(page), /^Bag.prices has that key already/);
    await expectStored(daemon, ({ components }) => Object.entries(components.Bag.prices).sort(), [
      ["", "14"],
      ["__proto__", "11"],
      ["a.b\\c", "12"],
      ["rope", "9223372036854775807"],
      ["x.0 🪐", "15"],
    ]);
  },

  async "are made with their defaults, under an enum's key or in an optional"(fixture) {
    const { page, daemon } = await openEntity(fixture, middle, pausedHoard);
    await expand(page, "Bag.quests");
    await enter(choice(page, "New key of Bag.quests"), "spoon");
    await expectText(problemOf(page), /takes one of sword, shield, potion, not "spoon"$/);
    await enter(choice(page, "New key of Bag.quests"), "sword");
    await expand(page, "Bag.quests.1");
    await button(page, "Set Bag.quests.1.reward").click();
    await button(page, "Set Bag.charm").click();
    await enter(field(page, "Bag.charm"), "0.5");
    await expectStored(daemon, ({ components: { Bag } }) => [Bag.quests[1], Bag.charm], [
      { title: "untitled", steps: [], reward: { item: 3, count: 1 } },
      0.5,
    ]);
    await pressTwice(page, "Clear Bag.charm");
    await button(page, "Set Bag.charm").waitFor();
    await expectStored(daemon, ({ components }) => components.Bag.charm, null);
  },

  async "of a relation are edited without undoing what the game did meanwhile"(fixture) {
    const { page, daemon } = await openEntity(fixture, middle, pausedHoard);
    await expand(page, "Trades.offers");
    await expectValue(field(page, "Trades.offers.1"), "20");
    await freezeValues(page);
    await daemon.ctl("step");
    await enter(field(page, "Trades.offers.0"), "11");
    await button(page, "Append to Trades.offers").click();
    await expectText(problemOf(page), "Trades.offers.2 changed meanwhile, so nothing was saved");
    await expectStored(daemon, ({ relations }) => relations[0].value, {
      offers: [11, 20, 1],
      rounds: 1,
    });
  },

  async "refuse an edit of what has gone, and a removal from a list that has shifted"(fixture) {
    const { page, daemon, inspector } = await openEntity(fixture, middle, pausedHoard);
    await expand(page, "Bag.slots", "Bag.prices");
    await expectValue(field(page, "Bag.prices.__proto__"), "1");
    await expectValue(field(page, "Bag.slots.1.count"), "5");
    await freezeValues(page);
    const Bag = { "slots.0": null, prices: { gem: "8" } };
    await updateBehind(inspector, { entities: [middle], set: { Bag } });
    await enter(field(page, "Bag.prices.rope"), "3");
    await expectText(problemOf(page), /^Bag.prices.rope changed meanwhile/);
    await pressTwice(page, "Remove Bag.slots.0");
    await expectText(problemOf(page), /^Bag.slots.0 changed meanwhile/);
    await expectStored(daemon, ({ components: { Bag } }) => [Bag.slots, Bag.prices], [
      [{ item: 3, count: 5 }],
      { gem: "8" },
    ]);
  },

  async "of a resource follow the world, and keep what is being typed"(fixture) {
    const { page, daemon, inspector } = await fixture.open(pausedHoard);
    const write = (Ledger) => updateBehind(inspector, { resources: { Ledger } });
    await write({ entries: [5, 6, 7], seen: { 10: true, 9: true } });
    await openTab(page, "Resources");
    await expand(page, "Ledger.entries");
    await field(page, "Ledger.entries.0").fill("50");
    await write({ "entries.1": null, "seen.9": null, "seen.-20": false });
    await expectValue(field(page, "Ledger.entries.1"), "7");
    await expectText(button(page, "Ledger.seen"), "seen\n2\n{-20: false, 10: true}");
    await page.keyboard.press("Enter");
    await button(page, "Append to Ledger.entries").click();
    await eventually(async () => {
      const { resources } = await daemon.ctl("get", "Ledger");
      assert.deepEqual(resources.Ledger.entries, [50, 7, 0]);
    });
  },

  async "fill cells of the query table, and their parts can be shown and matched"(fixture) {
    const { page } = await fixture.open(pausedHoard);
    await openTab(page, "Query");
    await page.locator("#query-show").fill("Bag.slots Bag.charm Bag.prices.a\\.b\\\\c");
    await enter(page.locator("#query-match"), "Bag");
    const slots = "(2) [{item: sword, count: 1}, {item: potion, count: 5}]";
    const [full, empty] = [
      [middle, slots, "2", "none"],
      [east, "(0) []", "none", "none"],
    ];
    await expectRows(page, [full, empty]);
    const matches = {
      "Bag.slots.1.item = potion": [full],
      "Bag.slots.0 = null": [empty],
      "Bag.prices.a\\.b\\\\c >= 2": [full],
      "Bag.charm != null": [],
      [`Bag.quests.shield.steps.1 = "${markup}"`]: [full],
    };
    for (const [terms, rows] of Object.entries(matches)) {
      await enter(page.locator("#query-match"), terms);
      await expectRows(page, rows);
    }
    await enter(page.locator("#query-match"), "Bag.slots = 3");
    await expectText(page.locator("#query-notice"), "Bag.slots has parts; compare one of those");
  },

  async "that are arrays give the map its axes and colours"(fixture) {
    const { page } = await fixture.open(pausedHoard);
    await expectValue(page.locator("#map-x"), "Body.position.0");
    await expectValue(page.locator("#map-y"), "Body.position.1");
    await page.selectOption("#map-colour", "Body.wounds.5");
    await expectText(page.locator("#map-legend"), /^Body.wounds.5\s+0\s+40$/);
    await page.selectOption("#map-y", "Trail.heights.3");
    await expectText(page.locator("#map-count"), "1 of 3 entities on the map");
  },
});
