import assert from "node:assert/strict";

import {
  button,
  east,
  enter,
  eventually,
  expectRows,
  expectValue,
  field,
  markup,
  middle,
  openEntity,
  openTab,
  pressTwice,
  expectText,
  suite,
  west,
} from "./fixture.js";

const read = async (daemon, id) => (await daemon.ctl("get", id)).entities[0];

suite("the values", {
  async "of every type read exactly"(fixture) {
    const { page } = await openEntity(fixture, middle);
    await expectValue(field(page, "Sampler.big"), "-9223372036854775807");
    await expectValue(field(page, "Sampler.huge"), "18446744073709551614");
    await expectValue(field(page, "Sampler.single"), "0.1");
    await expectValue(field(page, "Sampler.precise"), "0.30000000000000004");
    await expectValue(field(page, "Sampler.text"), markup);
  },

  async "of every type are saved exactly, each without touching the others"(fixture) {
    const { page, daemon } = await openEntity(fixture, middle);
    const expected = {
      tiny: -128,
      big: "9007199254740993",
      huge: "18446744073709551615",
      single: 1.5,
      precise: 1e-300,
      link: east,
      text: ` two\nlines é 🪐 </textarea>${markup}`,
      blob: "AP8=",
    };
    for (const [name, value] of Object.entries(expected)) {
      await enter(field(page, `Sampler.${name}`), String(value));
    }
    await page.getByRole("checkbox", { name: "Sampler.flag" }).check();
    await enter(field(page, "Location.at.y"), "-4");
    await eventually(async () => {
      const { components } = await read(daemon, middle);
      assert.deepEqual(components.Sampler, { ...expected, flag: true });
      assert.deepEqual(components.Location, { at: { x: 0, y: -4 } });
    });
    await expectValue(field(page, "Sampler.text"), expected.text);
  },

  async "that do not fit are refused with the cause, and Escape brings the old one back"(fixture) {
    const { page, daemon } = await openEntity(fixture, middle);
    const before = await read(daemon, middle);
    const problem = page.locator(".card .problem:visible");
    await enter(field(page, "Sampler.single"), "");
    await expectText(problem, 'single takes a finite number, not ""');
    await page.keyboard.press("Escape");
    await enter(field(page, "Sampler.big"), markup);
    await expectText(problem, `big takes a whole number, not "${markup}"`);
    await page.keyboard.press("Escape");
    await enter(field(page, "Sampler.huge"), "18446744073709551616");
    await expectText(problem, /huge/);
    await page.keyboard.press("Escape");
    await enter(field(page, "Sampler.tiny"), "128");
    await expectText(problem, /tiny/);
    await field(page, "Sampler.tiny").press("Escape");
    await expectValue(field(page, "Sampler.tiny"), "0");
    assert.deepEqual(await read(daemon, middle), before);
  },

  async "follow the world, but not over what the user is typing"(fixture) {
    const { page, daemon } = await openEntity(fixture, middle);
    await field(page, "Location.at.x").fill("12");
    await daemon.ctl("set", middle, "Location.at=5,6", "Marked");
    await expectValue(field(page, "Location.at.y"), "6");
    await page.getByRole("heading", { name: "Marked" }).waitFor();
    await page.keyboard.type("3");
    await expectValue(field(page, "Location.at.x"), "123");
    await daemon.ctl("despawn", middle);
    await expectText(page.locator("#entity-notice"), `Entity ${middle} is not alive.`);
    await enter(page.locator("#entity-id"), "18446744073709551616");
    await expectText(page.locator("#entity-notice"), /is not an entity's id/);
  },

  async "of components and relations can be added, changed, followed and removed"(fixture) {
    const { page, daemon } = await openEntity(fixture, middle);
    const stored = (check) => eventually(async () => check(await read(daemon, middle)));
    await enter(field(page, "Owes.amount"), "9");
    await stored(({ relations }) =>
      assert.deepEqual(relations[0].value, { amount: 9, why: "lunch" }),
    );

    await page.selectOption("#entity-add-type", "Marked");
    await page.getByRole("button", { name: "Add" }).click();
    await pressTwice(page, "Remove Heat");
    await pressTwice(page, "Remove Owes");
    await page.getByRole("button", { name: "Remove Sampler" }).dblclick();
    await stored(({ components, relations = [] }) => {
      assert.deepEqual(Object.keys(components).sort(), [
        "Acceleration",
        "Location",
        "Marked",
        "Sampler",
      ]);
      assert.deepEqual(relations, []);
    });

    await field(page, "Owes.amount").waitFor({ state: "detached" });
    await page.selectOption("#entity-add-type", "Owes");
    await enter(page.locator("#entity-add-target"), east);
    await page.getByRole("button", { name: east }).click();
    await expectValue(field(page, "Heat.degrees"), "90");
  },

  async "of resources are read and saved, whatever their names"(fixture) {
    const { page, daemon } = await fixture.open([]);
    await openTab(page, "Resources");
    await expectText(page.locator("#resources-notice"), "This world has no resources.");
    await daemon.ctl("define", "__proto__", "constructor:u64=3", "--kind", "resource");
    await expectValue(field(page, "__proto__.constructor"), "3");
    await enter(field(page, "__proto__.constructor"), "9007199254740993");
    await eventually(async () => {
      const { resources } = await daemon.ctl("get", "__proto__");
      assert.deepEqual(Object.values(resources), [{ constructor: "9007199254740993" }]);
    });
  },

  async "that are typed in one card are marked until they are saved, together"(fixture) {
    const { page, daemon } = await openEntity(fixture, middle);
    const mark = page.locator(".unsaved:visible");
    const position = async () => (await read(daemon, middle)).components.Location.at;
    await field(page, "Location.at.x").fill("7");
    await page.keyboard.press("Tab");
    await page.keyboard.type("oops");
    await page.keyboard.press("Enter");
    await expectText(page.locator(".problem:visible"), /^at.y takes a finite number/);
    await button(page, "Step").click();
    await expectText(page.locator("#tick"), "1");
    await expectText(mark, /^unsaved/);
    assert.deepEqual(await position(), { x: 0, y: 0 });

    const revision = async () => Number((await daemon.ctl("status")).stamp.revision);
    const before = await revision();
    await enter(field(page, "Location.at.y"), "8");
    await mark.waitFor({ state: "detached" });
    assert.deepEqual([await position(), await revision()], [{ x: 7, y: 8 }, before + 1]);

    await field(page, "Heat.degrees").fill("11");
    await button(page, "Discard").click();
    await expectValue(field(page, "Heat.degrees"), "10");
  },

  async "gain nothing from a second press of Add, and a relation that exists is kept"(fixture) {
    const { page, daemon } = await openEntity(fixture, west);
    await page.selectOption("#entity-add-type", "Heat");
    await button(page, "Add").dblclick();
    await field(page, "Heat.degrees").waitFor();
    assert.ok(await button(page, "Add").isDisabled());
    const { components } = await read(daemon, west);
    assert.deepEqual(Object.keys(components).sort(), ["Heat", "Location"]);

    await enter(page.locator("#entity-id"), middle);
    await enter(field(page, "Owes.amount"), "9");
    await page.selectOption("#entity-add-type", "Owes");
    await enter(page.locator("#entity-add-target"), east);
    await expectText(page.locator("#entity-add-problem"), /^it has the relation Owes .* already$/);
    await eventually(async () =>
      assert.equal((await read(daemon, middle)).relations[0].value.amount, 9),
    );
  },

  async "of an entity end with the relations that point at it, as links"(fixture) {
    const { page } = await openEntity(fixture, east);
    await expectRows(page, [[middle, "Owes"]], "sources");
    await button(page, middle).click();
    await expectValue(field(page, "Owes.amount"), "7");
    assert.ok(await page.locator("#sources-table").isHidden());
  },
});
