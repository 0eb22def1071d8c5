import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";

import {
  button,
  east,
  enter,
  eventually,
  expectRows,
  expectValue,
  field,
  middle,
  expectText,
  openTab,
  pausedWorld,
  suite,
} from "./fixture.js";
import { viewport } from "./chromium.js";

const [reader, admin] = ["reader-0123456789abcdef", "admin-0123456789abcdef"];

async function startWithTokens(fixture, token) {
  const tokens = await fixture.file(`reader ${reader}\nadmin ${admin}\n`);
  const daemon = await fixture.daemon(...pausedWorld, "--tokens-file", tokens);
  return fixture.inspector(daemon.target, {
    flags: token ? ["--token-file", await fixture.file(token)] : [],
  });
}

suite("the page", {
  async "steps, resumes and pauses the world, by buttons and by keys"(fixture) {
    const { page, daemon } = await fixture.open();
    await page.getByRole("button", { name: "Step" }).click();
    await expectText(page.locator("#tick"), "1");
    await page.keyboard.press("Enter");
    await expectText(page.locator("#tick"), "2");
    assert.equal((await daemon.ctl("status")).stamp.tick, "2");

    await page.getByRole("button", { name: "Resume" }).click();
    await expectText(page.locator("#state"), "Running");
    assert.ok(await page.getByRole("button", { name: "Step" }).isDisabled());
    await page.keyboard.press("Space");
    await eventually(async () => assert.ok((await daemon.ctl("status")).paused));
  },

  async "survives a restart of the daemon, forgets the old ids, and shows the new world"(fixture) {
    const { page, daemon, inspector } = await fixture.open();
    await daemon.ctl("step", "5");
    await enter(page.locator("#entity-id"), middle);
    await expectText(page.locator("#ticks-over"), /of 5$/);
    await daemon.stop();
    await expectText(page.locator("#outage"), /^No answer from the daemon at 127/);
    assert.ok(await page.locator("#pause").isDisabled());

    const flags = ["--paused", "--plugin", "million", "--set", "million.entities=100"];
    await fixture.daemon(...flags, "--listen", daemon.target);
    await expectText(page.locator("#map-count"), "100 entities on the map");
    await expectValue(page.locator("#entity-id"), "");
    await expectText(page.locator("#ticks-over"), "0 of 0");
    assert.ok(await page.locator("#outage").isHidden());

    await inspector.stop("SIGINT");
    await expectText(page.locator("#outage"), /^orreryctl ui is not answering/);
  },

  async "reads with a reader's token, and says why it may not write"(fixture) {
    const page = await fixture.page((await startWithTokens(fixture, reader)).url);
    await expectText(page.locator("#map-count"), "3 entities on the map");
    await enter(page.locator("#entity-id"), middle);
    await enter(page.getByRole("textbox", { name: "Heat.degrees" }), "11");
    await expectText(page.locator(".card .problem:visible"), /^This token may read/);
    await page.getByRole("button", { name: "Step" }).click();
    await expectText(page.locator("#refusal"), /^This token may read/);
  },

  async "asks for a token when the daemon wants one"(fixture) {
    const page = await fixture.page((await startWithTokens(fixture)).url);
    await expectText(page.locator("#outage"), /--token-file/);
  },

  async "is locked without the URL's key, and never sees the token"(fixture) {
    const { url } = await startWithTokens(fixture, admin);
    const page = await fixture.page(new URL(url.origin));
    await expectText(page.locator("#outage"), /^This page is locked/);

    let received = url.href;
    page.on("response", async (response) => {
      const body = await response.text().catch(() => "");
      received += JSON.stringify(response.headers()) + body;
    });
    await page.goto(url.href);
    await page.reload();
    await page.getByRole("button", { name: "Step" }).click();
    await expectText(page.locator("#tick"), "1");
    assert.ok(received.includes("residentBytes") && !received.includes(admin));
  },

  async "cannot be framed, read or driven by another origin"(fixture) {
    const daemon = await fixture.daemon(...pausedWorld);
    const { url } = await fixture.inspector(daemon.target);
    const otherSite = createServer((_, response) => {
      response.setHeader("Content-Type", "text/html").end(`<iframe src="${url}"></iframe>`);
    });
    await once(otherSite.listen(0, "127.0.0.1").unref(), "listening");
    const page = await fixture.blankPage();
    await page.goto(`http://127.0.0.1:${otherSite.address().port}/`);
    assert.match(page.frames()[1].url(), /^chrome-error:/);

    const outcomes = await page.evaluate((step) => {
      const forms = [{ mode: "no-cors" }, { headers: { "Content-Type": "application/json" } }];
      const sent = forms.map((form) => fetch(step, { method: "POST", body: "{}", ...form }));
      return Promise.all(
        sent.map((each) =>
          each.then(
            ({ ok }) => ok,
            () => false,
          ),
        ),
      );
    }, `${url}api/Step`);
    assert.deepEqual(outcomes, [false, false]);
    assert.equal(Number((await daemon.ctl("status")).stamp.tick ?? 0), 0);
  },

  async "may not itself turn a string into markup, or reach another origin"(fixture) {
    const daemon = await fixture.daemon(...pausedWorld);
    const { url } = await fixture.inspector(daemon.target);
    const page = await fixture.blankPage();
    await page.goto(url.href);
    const parse = () => document.createRange().createContextualFragment("<b>bold</b>");
    await assert.rejects(page.evaluate(parse), /TrustedHTML/);
    const send = (elsewhere) => fetch(elsewhere, { mode: "no-cors" });
    await assert.rejects(
      page.evaluate(send, `http://${daemon.metrics}/metrics`),
      /Failed to fetch/,
    );
  },

  async "says that the daemon restarted between two polls, until that is dismissed"(fixture) {
    const { page, daemon } = await fixture.open();
    await enter(page.locator("#entity-id"), middle);
    const selection = page.url();
    const heldPoll = await new Promise((held) => page.route("**/GetStatus", held, { times: 1 }));
    await daemon.stop();
    const second = await fixture.daemon(...pausedWorld, "--listen", daemon.target);
    assert.ok(await page.locator("#restart").isHidden());
    await heldPoll.continue();
    await expectText(page.locator("#restart"), /^The daemon restarted/);
    await second.ctl("step");
    await expectText(page.locator("#tick"), "1");
    await button(page, "Dismiss").click();
    assert.ok(await page.locator("#restart").isHidden());

    await page.goto("about:blank");
    await page.goto(selection);
    await expectText(page.locator("#restart"), /^The daemon restarted/);
    await expectValue(page.locator("#entity-id"), "");
  },

  async "says that a frozen daemon gives no answer, before any call has timed out"(fixture) {
    const { page, daemon } = await fixture.open();
    process.kill(daemon.pid, "SIGSTOP");
    try {
      await expectText(page.locator("#state"), "No answer");
    } finally {
      process.kill(daemon.pid, "SIGCONT");
    }
    await expectText(page.locator("#state"), "Paused");
  },

  async "says why the world is paused"(fixture) {
    const flags = [...pausedWorld, "--data-dir", await fixture.folder()];
    const { page, daemon } = await fixture.open(flags);
    await expectText(page.locator("#state-why"), "by an operator");
    await daemon.ctl("set", "Doom.now=true");
    await Promise.all([daemon.crashed(), assert.rejects(daemon.ctl("step"))]);
    await fixture.daemon(...flags, "--listen", daemon.target);
    await expectText(page.locator("#state-why"), "by a crash");
    await expectText(page.locator("#outage"), /^The world is paused, as .*"doom"/);
  },

  async "keeps the selection and the query in its URL, for reload and Back"(fixture) {
    const { page } = await fixture.open();
    const expectShown = async (id, match, ids) => {
      await expectValue(page.locator("#entity-id"), id);
      await expectValue(page.locator("#query-match"), match);
      await expectRows(
        page,
        ids.map((each) => [each, each === east ? "90" : "10"]),
      );
    };
    await openTab(page, "Query");
    await page.locator("#query-show").fill("Heat");
    await enter(page.locator("#query-match"), "Heat");
    await button(page, middle).click();
    await enter(page.locator("#query-match"), "Heat.degrees > 50");
    await enter(page.locator("#entity-id"), east);
    await page.reload();
    await expectShown(east, "Heat.degrees > 50", [east]);
    await expectValue(field(page, "Heat.degrees"), "90");
    await page.goBack();
    await expectShown(middle, "Heat.degrees > 50", [east]);
    await page.goBack();
    await expectShown(middle, "Heat", [middle, east]);
    await page.goForward();
    await expectShown(middle, "Heat.degrees > 50", [east]);
  },

  async "keeps every control in reach in a narrow window"(fixture) {
    const { page } = await fixture.open();
    await enter(page.locator("#entity-id"), middle);
    await field(page, "Heat.degrees").waitFor();
    await button(page, "Step").click();
    // Returns the controls that are squeezed, off the edge or covered, on every tab.
    const outOfReach = () =>
      [...document.querySelectorAll("#dock [role=tab]")].flatMap((tab) => {
        tab.click();
        const controls = ":is(header, .bar, .row, .zoom) :is(button, input, select, a)";
        return [...document.querySelectorAll(controls)]
          .filter((control) => {
            const { left, right, top, height, width } = control.getBoundingClientRect();
            const at = (x) => control.contains(document.elementFromPoint(x, top + height / 2));
            const narrow = width < (control.matches("select") ? 60 : 12);
            return height > 0 && (narrow || !at(left + 2) || !at(right - 2));
          })
          .map((control) => control.id || control.textContent);
      });
    try {
      for (const width of [1100, 800]) {
        await page.setViewportSize({ ...viewport, width });
        assert.deepEqual(await page.evaluate(outOfReach), [], `at ${width} pixels`);
      }
    } finally {
      await page.setViewportSize(viewport);
    }
  },
});
