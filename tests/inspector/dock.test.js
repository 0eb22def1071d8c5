import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import {
  button,
  east,
  enter,
  eventually,
  expectRows,
  expectValue,
  markup,
  middle,
  openTab,
  expectText,
  pausedHoard,
  pausedWorld,
  suite,
  west,
} from "./fixture.js";
import { oddities, outpostAssets } from "./programs.js";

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

  async "draws the schedule's phases and arrows, says why a system waits, and shows failures as text"(
    fixture,
  ) {
    const { page, daemon } = await fixture.open();
    await expectText(page.locator("#plugins"), `oddities ${markup}`);
    await page.getByRole("tab", { name: "Ticks" }).press("ArrowRight");
    await page.keyboard.press("ArrowRight");
    const system = (name) => page.locator(`.system[value=${name}]`);
    await system("feel").press("Enter");
    await expectText(
      page.locator("#schedule-detail"),
      "feel (oddities) · reads Heat · waits for warm, which writes Heat",
    );
    await system("leave").click();
    await expectText(page.locator("#schedule-detail"), /waits for lock, by an explicit order$/);
    await system("sweep").click();
    await expectText(page.locator("#schedule-detail"), /leave, since .* the whole world/);
    assert.deepEqual(await page.locator(".phase h2").allInnerTexts(), [
      "startup",
      "handlers",
      "pre_update",
      "update",
      "post_update",
    ]);
    const [from, arrow, to] = await Promise.all(
      [system("warm"), page.locator(".phase path[data-to=feel]"), system("feel")].map((each) =>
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

  async "holds a live query's rows still under the pointer"(fixture) {
    const { page, daemon } = await fixture.open();
    await openTab(page, "Query");
    await enter(page.locator("#query-show"), "Heat");
    await button(page, east).hover();
    await daemon.ctl("despawn", middle);
    await daemon.ctl("set", east, "Heat.degrees=91");
    await expectRows(page, [
      [middle, ""],
      [east, "91"],
      [west, ""],
    ]);
    await page.mouse.down();
    await page.mouse.up();
    await expectValue(page.locator("#entity-id"), east);
    await page.mouse.move(0, 0);
    await expectRows(page, [
      [east, "91"],
      [west, ""],
    ]);
  },

  async "keeps a trace and its chosen tick until Refresh"(fixture) {
    const { page, daemon } = await fixture.open();
    let traces = 0;
    page.on("request", (request) => (traces += request.url().endsWith("/GetTrace")));
    const tick = page.locator("#timeline-tick");
    await daemon.ctl("step", "3");
    await openTab(page, "Timeline");
    await expectText(tick, /Tick 3: .*\(latest\)/);
    const chosen = await tick.selectOption({ index: (await tick.locator("option").count()) - 1 });
    await openTab(page, "Ticks");
    await openTab(page, "Timeline");
    await button(page, "Step").click();
    await expectText(page.locator("#tick"), "4");
    assert.deepEqual([traces, await tick.inputValue()], [1, ...chosen]);
    await button(page, "Refresh").click();
    await expectText(tick, /Tick 4: .*\(latest\)/);
  },

  async "lists the handlers, with their refusals as text"(fixture) {
    const { page, daemon } = await fixture.open(["--plugin", oddities]);
    await openTab(page, "Handlers");
    for (const polite of [false, true, false]) {
      // A refusal is a failure of orreryctl.
      await daemon
        .ctl("emit", "Knock", `polite=${polite}`)
        .catch((error) => assert.ok(!polite, error));
    }
    await daemon.ctl("disable", "Reminder");
    const rows = [
      ["Knock", "on", "2", markup, "0", ""],
      ["Reminder", "off", "0", "", "0", ""],
    ];
    await expectRows(page, rows, "handlers");
  },

  async "finds an entity by text in a string, a container, a key, an enum or a relation"(fixture) {
    const { page, daemon } = await fixture.open(pausedHoard);
    await openTab(page, "Search");
    const search = async (text, ...rows) => {
      await enter(page.locator("#search-text"), text);
      await expectRows(page, rows, "search");
    };
    await search("THE WELL", [middle, "Bag.quests.2.title", "The well"]);
    await search(
      "onerror",
      [middle, `Bag.prices.${markup}`, markup],
      [middle, "Bag.quests.2.steps.1", markup],
    );
    await search("asleep", [east, "Mind.mood", "asleep"]);
    await search("nowhere");
    await expectText(page.locator("#search-notice"), "No entity holds that text.");

    await daemon.ctl("define", "Calls", "name:string=Zoë", "--kind", "relation");
    await daemon.ctl("set", west, `Calls:${east}`);
    await page.reload();
    await search("zoë", [west, "Calls.name", "Zoë"]);
    await button(page, west).click();
    await expectValue(page.locator("#entity-id"), west);
  },

  async "searches a large world in small batches, and stops at 100 matches"(fixture) {
    const { page, daemon } = await fixture.open(["--paused"]);
    await daemon.ctl("define", "Name", "text:string=hay");
    await daemon.ctl("spawn", "Name", "--count", "3000");
    const [needle] = (await daemon.ctl("spawn", "Name.text=needle")).entities;
    await page.locator("#map-colour option", { hasText: "Name" }).waitFor({ state: "attached" });
    const sizes = [];
    page.on("request", (request) => {
      if (request.url().endsWith("/Query"))
        sizes.push(request.postDataJSON().selector.entities.ids.length);
    });
    await openTab(page, "Search");
    await enter(page.locator("#search-text"), "needle");
    await expectText(page.locator("#search-count"), "1 match");
    await expectRows(page, [[needle, "Name.text", "needle"]], "search");
    assert.ok(Math.max(...sizes) <= 1000);
    assert.equal(
      sizes.reduce((sum, size) => sum + size),
      3001,
    );
    await enter(page.locator("#search-text"), "hay");
    await expectText(page.locator("#search-count"), "first 100 matches");
  },

  async "lists the players, and a player's entity is a link"(fixture) {
    const game = ["--plugin", "outpost", "--asset-dir", outpostAssets];
    const daemon = await fixture.daemon(...game, "--players-listen", "127.0.0.1:0");
    const { url } = await fixture.inspector(daemon.target);
    const page = await fixture.page(url);
    await openTab(page, "Players");
    await expectText(page.locator("#players-notice"), "Nobody is playing.");
    await fixture.guest(daemon.players);
    await expectText(page.locator("#players-count"), "1 player");
    const [{ account, entity }] = (await daemon.ctl("sessions")).sessions;
    const row = new RegExp(`^${account}\t${entity}\t(connected|away) for \\d+ s`);
    await expectText(page.locator("#players-table tbody tr"), row);
    await button(page, entity).click();
    await expectValue(page.locator("#entity-id"), entity);
  },

  async "lists the cluster's members and the other worlds"(fixture) {
    const { url } = await fixture.etcd();
    const south = await fixture.daemon("--world-name", "south");
    const page = await fixture.page((await fixture.inspector(south.target)).url);
    await openTab(page, "Cluster");
    await expectText(page.locator("#cluster-summary"), /^This world has no standbys/);

    const flags = ["--cluster", url, "--world-name", "north", "--worlds", `south=${south.target}`];
    const member = async () => fixture.daemon(...flags, "--data-dir", await fixture.folder());
    const [leader, standby] = [await member(), await member()];
    const other = await fixture.page(
      new URL("#tab=cluster", (await fixture.inspector(leader.target)).url),
    );
    const rows = other.locator("#cluster-table tbody tr");
    await expectText(rows.first(), new RegExp(`^${leader.target}\tleader\tthis daemon`));
    await expectText(rows.last(), new RegExp(`^${standby.target}\tin sync\tconnected\t.* s$`));
    await expectText(other.locator("#worlds-summary"), "This is the world north");
    await expectText(other.locator("#worlds-table tbody tr"), /^south\t/);
  },
});
