import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import {
  east,
  enter,
  eventually,
  expectRows,
  expectValue,
  markup,
  middle,
  openTab,
  expectText,
  pausedWorld,
  suite,
  west,
} from "./fixture.js";

/** Runs three ticks with a budget of 500 ms. The second tick takes more than 600 ms. */
async function withSlowTick(fixture, tab, notice, waiting) {
  const { page, daemon } = await fixture.open([...pausedWorld, "--tick-rate", "2"]);
  await openTab(page, tab);
  await expectText(page.locator(notice), waiting);
  for (const delay of [0, 600, 0]) {
    await daemon.ctl("set", `Mischief.delay_ms=${delay}`);
    await daemon.ctl("step");
  }
  return page;
}

suite("the dock", {
  async "lists what a query matches, live, and a row selects its entity"(fixture) {
    const { page, daemon } = await fixture.open();
    await openTab(page, "Query");
    await expectText(page.locator("#query-count"), "3 matches");
    await page.locator("#query-show").fill("Marked, Heat Sampler.huge Sampler.text");
    const values = ["10", "18446744073709551614", markup];
    const matches = {
      "Heat !Marked": [[middle, ...values]],
      "Heat.degrees >= 50": [[east, "Marked", "90"]],
      "Sampler.huge=18446744073709551614 Owes": [[middle, ...values]],
      "!Heat": [[west]],
      [`Owes:${east}, Sampler.text = "${markup}"`]: [[middle, ...values]],
      "Sampler.huge=18446744073709551615": [],
      Heat: [
        [middle, "", ...values],
        [east, "Marked", "90", "", ""],
      ],
    };
    for (const [terms, rows] of Object.entries(matches)) {
      await enter(page.locator("#query-match"), terms);
      await expectRows(page, rows);
    }
    await page.getByRole("button", { name: east }).press("Enter");
    await expectValue(page.locator("#entity-id"), east);
    await daemon.ctl("spawn", "Heat", "--count", "200");
    await expectText(page.locator("#query-count"), "first 100 of 202 matches");
  },

  async "says what is wrong with a query"(fixture) {
    const { page } = await fixture.open();
    await openTab(page, "Query");
    const causes = {
      Haet: /Haet/,
      "Heat.kelvin<3": "there is no field Heat.kelvin",
      "Heat.degrees<warm": 'degrees takes a finite number, not "warm"',
      [markup]: `cannot read the term at "${markup}"`,
      "Heat !Location": "No entity matches.",
    };
    for (const [terms, cause] of Object.entries(causes)) {
      await enter(page.locator("#query-match"), terms);
      await expectText(page.locator("#query-notice"), cause);
    }
  },

  async "charts tick times against the budget, and names the system that exceeded it"(fixture) {
    const page = await withSlowTick(fixture, "Ticks", "#ticks-notice", /^The world is paused/);
    await expectText(page.locator("#ticks-budget"), "500 ms");
    await expectText(page.locator("#ticks-over"), "1 of 3");
    await expectText(page.locator("#ticks-systems li span").first(), "stall");
    const hasRedBar = (canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return new Uint32Array(data.buffer).includes(0xff707aff);
    };
    await eventually(async () =>
      assert.ok(await page.locator("#ticks-canvas").evaluate(hasRedBar)),
    );
  },

  async "lays the slowest tick out on its workers, and saves the trace"(fixture) {
    const page = await withSlowTick(fixture, "Timeline", "#timeline-notice", /^No tick has run/);
    await page.getByRole("button", { name: "Refresh" }).click();
    await expectValue(page.locator("#timeline-tick"), /^Tick 2: /);
    assert.deepEqual(await page.locator(".lane:not(.ruler) h3").allInnerTexts(), [
      "Worker 0",
      "Worker 1",
    ]);
    const job = page.locator(".span", { hasText: "stall" });
    const width = async () => (await job.boundingBox()).width;
    const lane = await page.locator(".lane div").last().boundingBox();
    assert.ok((await width()) > lane.width / 2 && (await width()) <= lane.width);
    await job.hover();
    await expectText(page.locator("#timeline-detail"), /^stall · pre_update · /);
    await page.locator("#timeline-zoom").fill("2");
    assert.ok((await width()) > lane.width * 2);

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.locator("#timeline-save").click(),
    ]);
    const { traceEvents } = JSON.parse(await readFile(await download.path(), "utf8"));
    assert.ok(traceEvents.some(({ name }) => name === "stall"));
    await page.selectOption("#timeline-tick", { index: 1 });
    await expectValue(page.locator("#timeline-tick"), /^Tick 3: .*\(latest\)$/);
  },

  async "draws the schedule's phases and arrows, and shows failures and versions as text"(fixture) {
    const { page, daemon } = await fixture.open();
    await expectText(page.locator("#plugins"), `oddities ${markup}`);
    await page.getByRole("tab", { name: "Ticks" }).press("ArrowRight");
    await page.keyboard.press("ArrowRight");
    const system = (name) => page.locator(`.system[value=${name}]`);
    await system("feel").press("Enter");
    await expectText(
      page.locator("#schedule-detail"),
      "feel (oddities) · reads Heat · waits for warm",
    );
    assert.deepEqual(await page.locator(".phase h2").allInnerTexts(), [
      "startup",
      "handlers",
      "pre_update",
      "update",
    ]);
    const [from, arrow, to] = await Promise.all(
      [system("warm"), page.locator(".phase path"), system("feel")].map((each) =>
        each.boundingBox(),
      ),
    );
    assert.ok(from.x < arrow.x && arrow.x < to.x && from.x + from.width < to.x);

    await daemon.ctl("disable", "warm");
    await daemon.ctl("set", "Mischief.fail=true");
    await daemon.ctl("step");
    await expectText(system("warm"), /off$/);
    await expectText(system("trip"), /failed$/);
    await system("trip").click();
    await expectText(
      page.locator("#schedule-detail"),
      `trip (oddities) · failed 1 time, last with: ${markup} · reads Mischief`,
    );
    assert.equal(await page.locator("img").count(), 1);
  },

  async "lists the timers, live, and an owner's id selects it"(fixture) {
    const { page, daemon } = await fixture.open();
    await openTab(page, "Timers");
    const rows = page.locator("#timers-table tbody tr");
    await expectText(page.locator("#timers-count"), "2 timers");
    await expectText(rows.first(), '2\tReminder\t30.00 s\t\t\t{"text":"tea"}');
    await daemon.ctl("cancel", "2");
    await daemon.ctl("step", "30");
    await expectText(rows, `1\tReminder\t59.50 s\t60.00 s\t${east}\t{"text":"${markup}"}`);
    await page.getByRole("button", { name: east }).click();
    await expectValue(page.locator("#entity-id"), east);
    await daemon.ctl("despawn", east);
    await expectText(page.locator("#timers-notice"), "No timer is waiting.");
  },
});
