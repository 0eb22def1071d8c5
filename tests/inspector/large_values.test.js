import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";

import {
  button,
  enter,
  eventually,
  expand,
  expectRows,
  expectText,
  expectValue,
  field,
  openTab,
  pausedHoard,
  suite,
  west,
} from "./fixture.js";

/**
 * Opens a page on a world whose containers have grown. The inspector reaches the daemon through a
 * relay, so that `traffic` can count the bytes from the daemon, and those to the page.
 */
async function openGrown(fixture, sizes) {
  const daemon = await fixture.daemon(...pausedHoard);
  await daemon.ctl("set", ...Object.entries(sizes).map(([name, n]) => `Growth.${name}=${n}`));
  await daemon.ctl("step");

  const traffic = { fromDaemon: 0, largestResponse: 0, reads: 0 };
  const relay = createServer((near) => {
    const [host, port] = daemon.target.split(":");
    const far = connect({ host, port, noDelay: true });
    far.on("data", ({ length }) => (traffic.fromDaemon += length));
    near.setNoDelay().pipe(far).pipe(near);
    near.on("error", () => far.destroy());
    far.on("error", () => near.destroy());
  });
  await once(relay.listen(0, "127.0.0.1").unref(), "listening");
  const inspector = await fixture.inspector(`127.0.0.1:${relay.address().port}`);
  const page = await fixture.page(inspector.url);
  page.on("response", (response) => {
    if (!response.url().endsWith("/Values")) return;
    traffic.reads += 1;
    const bytes = Number(response.headers()["content-length"]);
    traffic.largestResponse = Math.max(traffic.largestResponse, bytes);
  });
  await expectText(page.locator("#state"), "Paused");
  return { daemon, page, traffic };
}

/** Checks that `action` and two more reads move nothing like a whole value. */
async function expectLittleTraffic(traffic, action = async () => {}) {
  const before = traffic.fromDaemon;
  await action();
  const reads = traffic.reads;
  await eventually(() => assert.ok(traffic.reads >= reads + 2));
  assert.ok(traffic.fromDaemon - before < 200_000, `${traffic.fromDaemon - before} bytes came`);
  assert.ok(traffic.largestResponse < 20_000, `a response had ${traffic.largestResponse} bytes`);
}

suite("large values", {
  async "that are arrays are read only where they are open"(fixture) {
    const { page, daemon, traffic } = await openGrown(fixture, { entries: 0 });
    await expectLittleTraffic(traffic, async () => {
      await openTab(page, "Resources");
      await expectValue(field(page, "Terrain.name"), "moor");
      await expand(page, "Terrain.cells", "Terrain.tiles");
      await enter(field(page, "Go to in Terrain.cells"), "2,047");
      await expand(page, "Terrain.cells.2047");
      await button(page, "Next page of Terrain.cells.2047").click();
      await enter(field(page, "Terrain.cells.2047.17"), "200");
      await enter(field(page, "Go to in Terrain.tiles"), "262144");
      await expectText(page.locator(".problem:visible"), 'Terrain.tiles has no element "262144"');
      await enter(field(page, "Go to in Terrain.tiles"), "262143");
      await daemon.ctl("set", "Terrain.tiles.262143.height=7");
      await expectValue(field(page, "Terrain.tiles.262143.height"), "7");
      await expectValue(field(page, "Terrain.cells.2047.17"), "200");
    });
  },

  async "that are lists, maps or bytes cross the wire once, and show a page at a time"(fixture) {
    const sizes = { entries: 100_000, keys: 20_000, scan: 512 * 512 };
    const { page, daemon, traffic } = await openGrown(fixture, sizes);
    await openTab(page, "Resources");
    await expectText(button(page, "Ledger.entries"), /^entries\n100,000\n\[0, 1, 2, .*…\]$/);
    await expectValue(field(page, "Ledger.scan"), /^A{200}…$/);
    assert.ok(await field(page, "Ledger.scan").isDisabled());
    await expectLittleTraffic(traffic, async () => {
      await expand(page, "Ledger.entries", "Ledger.seen");
      await enter(field(page, "Go to in Ledger.entries"), "99990");
      await expectValue(field(page, "Ledger.entries.99999"), "100000");
      await daemon.ctl("step");
      await expectValue(field(page, "Ledger.entries.99999"), "100001");
      await button(page, "Append to Ledger.entries").click();
      await expectValue(field(page, "Ledger.entries.100000"), "0");

      const keys = page.locator(".field:has([type=checkbox]) > span");
      const expectKeysFrom = (first) =>
        eventually(async () =>
          assert.deepEqual(
            await keys.allInnerTexts(),
            Array.from({ length: 16 }, (_, index) => String(first + index)),
          ),
        );
      await expectKeysFrom(-12);
      await enter(field(page, "Go to in Ledger.seen"), "9995");
      await expectKeysFrom(9995);
      await button(page, "Previous page of Ledger.seen").click();
      await expectKeysFrom(9979);
    });
  },

  async "of an entity are not fetched again, by its panel or by the query table"(fixture) {
    const { page, traffic } = await openGrown(fixture, { steps: 100_000 });
    await openTab(page, "Query");
    await page.locator("#query-show").fill("Trail");
    await enter(page.locator("#query-match"), "Trail");
    await expectRows(page, [[west, "(100,000) [0, 1, 2, 3, 4, 5, 6, 7, …]", "array<f32, 2,000>"]]);
    await button(page, west).click();
    await expectText(button(page, "Trail.steps"), /^steps\n100,000\n/);
    await expectLittleTraffic(traffic);
  },

  async "that are too large to hold are named, and the other resources still work"(fixture) {
    const { page, traffic } = await openGrown(fixture, { entries: 3_200_000 });
    await openTab(page, "Resources");
    await expectText(page.locator("#resources-notice"), /^Ledger: the values take over 32 MiB/);
    await expectLittleTraffic(traffic, async () => {
      await enter(field(page, "Terrain.name"), "fen");
      await expectValue(field(page, "Growth.entries"), "3200000");
    });
  },
});
