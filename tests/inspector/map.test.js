import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

import {
  east,
  enter,
  eventually,
  expectValue,
  middle,
  openTab,
  expectText,
  suite,
  west,
} from "./fixture.js";

/** Returns the centre and the colour of each marker on the map, from left to right. */
function markersOn(page) {
  return page.locator("#map-canvas").evaluate((canvas) => {
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    const colourAt = (x, y) => data.slice((y * width + x) * 4, (y * width + x) * 4 + 4).join();
    const blobs = [];
    // The left and bottom edges are skipped, because the coordinate labels are drawn there.
    for (let x = 50; x < width; ++x) {
      for (let y = 0; y < height - 20; ++y) {
        const at = (y * width + x) * 4;
        if (data[at + 3] < 255 || data[at] + data[at + 1] + data[at + 2] < 200) continue;
        const blob = blobs.find((each) => Math.hypot(each.first[0] - x, each.first[1] - y) < 40);
        if (blob) blob.pixels.push([x, y]);
        else blobs.push({ first: [x, y], pixels: [[x, y]] });
      }
    }
    return blobs.map(({ pixels }) => {
      const mean = (axis) =>
        Math.round(pixels.reduce((sum, pixel) => sum + pixel[axis], 0) / pixels.length);
      return { x: mean(0), y: mean(1), colour: colourAt(mean(0), mean(1)) };
    });
  });
}

const expectMarkers = (page, check) =>
  eventually(async () => {
    const markers = await markersOn(page);
    check(markers);
    return markers;
  });

const assertNear = (actual, expected) =>
  assert.ok(Math.abs(actual - expected) <= 3, `${actual} is not ${expected}`);

/**
 * Waits until the paused world is fitted to the view: three markers on a line with a slope of one
 * half.
 */
const threeMarkers = (page) =>
  expectMarkers(page, (markers) => {
    assert.equal(markers.length, 3);
    assert.ok(markers[0].y - markers[2].y > 300);
    assertNear(markers[2].x - markers[0].x, 2 * (markers[0].y - markers[2].y));
  });

suite("the map", {
  async "finds the position fields, and a click selects the entity drawn there"(fixture) {
    const { page } = await fixture.open();
    await expectValue(page.locator("#map-x"), "Location.at.x");
    await expectValue(page.locator("#map-y"), "Location.at.y");
    const markers = await threeMarkers(page);
    await page.locator("#map-canvas").hover({ position: markers[2] });
    await expectText(page.locator("#map-tip"), `${east}\nMarked`);
    for (const [index, id] of [west, middle, east].entries()) {
      await page.locator("#map-canvas").click({ position: markers[index] });
      await expectValue(page.locator("#entity-id"), id);
    }
  },

  async "pans with a drag, zooms about the pointer, and does both by keys"(fixture) {
    const { page } = await fixture.open();
    const canvas = page.locator("#map-canvas");
    const [left, centre] = await threeMarkers(page);
    const box = await canvas.boundingBox();
    await page.mouse.move(box.x + centre.x, box.y + centre.y);
    await page.mouse.down();
    await page.mouse.move(box.x + centre.x + 30, box.y + centre.y - 10, { steps: 3 });
    await page.mouse.up();
    await expectMarkers(page, (markers) => assertNear(markers[1].x, centre.x + 30));
    await expectValue(page.locator("#entity-id"), "");

    await page.mouse.wheel(0, 400);
    await expectMarkers(page, (markers) => {
      assertNear(markers[1].x, centre.x + 30);
      assertNear(markers[1].y, centre.y - 10);
      assertNear(markers[1].x - markers[0].x, (centre.x - left.x) / 2);
    });

    await canvas.press("0");
    await threeMarkers(page);
    await canvas.press("ArrowLeft");
    await expectMarkers(page, (markers) => assertNear(markers[1].x, centre.x + 48));
    await canvas.press("+");
    await expectMarkers(page, (markers) => assert.equal(markers.length, 1));
    await canvas.press("Enter");
    await expectValue(page.locator("#entity-id"), middle);
  },

  async "colours by tags, by a field or by a component, as its legend says"(fixture) {
    const { page } = await fixture.open();
    const legend = page.locator("#map-legend");
    const coloured = (...expected) =>
      expectMarkers(page, (markers) =>
        assert.deepEqual(
          markers.map(({ colour }) => colour),
          expected,
        ),
      );
    const [grey, blue, red, low, high] = [
      "74,85,107,255",
      "90,169,255,255",
      "255,122,112,255",
      "91,75,183,255",
      "251,229,92,255",
    ];

    await expectText(legend, /^no Marked\s+2\s+Marked\s+1$/);
    await coloured(grey, grey, blue);
    await page.selectOption("#map-colour", "Heat.degrees");
    await expectText(legend, /^Heat.degrees\s+10\s+90\s+no Heat$/);
    await coloured(grey, low, high);
    await page.selectOption("#map-colour", "Sampler");
    await expectText(legend, /^no Sampler\s+2\s+Sampler\s+1$/);
    await coloured(grey, red, grey);
  },

  async "keeps a tag's colour while it shows something else, and draws Red in red"(fixture) {
    const { page, daemon } = await fixture.open();
    const colours = () =>
      page.locator(".key i").evaluateAll((keys) => keys.map(({ style }) => style.background));
    const colourBy = async (choice, legend) => {
      await page.selectOption("#map-colour", choice);
      await expectText(page.locator("#map-legend"), legend);
      return colours();
    };
    await daemon.ctl("define", "Red");
    await daemon.ctl("set", west, "Red");
    const before = await colourBy("(tags)", /Marked\s+1\s+Red\s+1$/);
    assert.equal(before[2], "rgb(255, 122, 112)");
    assert.equal((await colourBy("Red", /^no Red/))[1], before[2]);
    await daemon.ctl("despawn", east);
    assert.equal((await colourBy("(tags)", /^no tag\s+1\s+Red\s+1$/))[1], before[2]);
  },

  async "follows the world, other axes, the query and the selection"(fixture) {
    const { page, daemon } = await fixture.open();
    const [, centre] = await threeMarkers(page);
    await daemon.ctl("set", middle, "Location.at.x=50");
    await expectMarkers(page, (markers) => assertNear(markers[1].x, (centre.x + markers[2].x) / 2));

    await enter(page.locator("#entity-id"), east);
    await page.getByRole("button", { name: "Show on map" }).click();
    await expectMarkers(page, (markers) => assertNear(markers.at(-1).x, centre.x));

    await page.selectOption("#map-y", "Heat.degrees");
    await expectText(page.locator("#map-count"), "2 of 3 entities on the map");
    await openTab(page, "Query");
    await enter(page.locator("#query-match"), "Marked");
    await page.getByLabel("Query only").check();
    await expectText(page.locator("#map-count"), "1 entity on the map");
  },

  async "says what is missing, from an empty world until an entity has a position"(fixture) {
    const { page, daemon } = await fixture.open([]);
    const notice = page.locator("#map-notice");
    await expectText(notice, "The world has no entities yet.");
    await daemon.ctl("define", "Mana", "level:f32");
    await daemon.ctl("spawn", "Mana");
    await expectText(notice, /^No fields look like a position/);
    await daemon.ctl("define", "Tile", "x:i16", "y:i16");
    await expectText(notice, "No entity has Tile.x and Tile.y.");
    await daemon.ctl("spawn", "Tile.x=-3");
    await expectMarkers(page, (markers) => assert.equal(markers.length, 1));
    assert.ok(await notice.isHidden());
  },

  async "shows a running world of three axes from above, in fewer markers than entities"(fixture) {
    const flags = ["--plugin", "million", "--set", "million.entities=100000", "--tick-rate", "1"];
    const { page } = await fixture.open(flags);
    // Delaying the answers would expose a frame that was drawn before the camera was fitted.
    await page.route("**/Map", (route) => setTimeout(500).then(() => route.continue()));
    await page.reload();
    await expectValue(page.locator("#map-y"), "Transform.position.z");
    await expectText(page.locator("#map-count"), "100,000 entities on the map");
    await expectText(page.locator("#map-legend"), /^Entities under a dot\s+1\s+\d\d?$/);
    await page.locator("#map-canvas").press("Enter");
    await expectValue(page.getByLabel("Transform.position.x", { exact: true }), /^20\d\d/);
  },
});
