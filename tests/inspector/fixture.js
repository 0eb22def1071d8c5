// Starts the daemon, the inspector and the page for one test. Every test also checks that the page
// threw nothing, did not violate its Content Security Policy, and sent no request to another
// origin.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, after, it } from "node:test";
import { setTimeout } from "node:timers/promises";

import { launchChromium, viewport } from "./chromium.js";
import { hoard, oddities, startDaemon, startEtcd, startInspector } from "./programs.js";

const timeoutMs = 30_000;

/** The ids of the entities that oddities.cpp spawns, and hoard.cpp too. */
export const [middle, east, west] = ["4294967296", "4294967297", "4294967298"];
export const markup = "<img src=x onerror=alert(1)>";
export const pausedWorld = ["--paused", "--plugin", oddities];
export const pausedHoard = ["--paused", "--plugin", hoard];

/** Repeats `check` until it stops throwing, ever less often, so as not to slow what it waits for. */
export async function eventually(check) {
  const deadline = Date.now() + timeoutMs;
  for (let delay = 20; ; delay = Math.min(1.5 * delay, 250)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await setTimeout(delay);
  }
}

const assertMatches = (actual, expected) =>
  (expected instanceof RegExp ? assert.match : assert.deepEqual)(actual, expected);

/** Waits until the element is in view with this text. */
export const expectText = (locator, expected) =>
  eventually(async () => {
    assert.ok(await locator.isVisible(), `${locator} is not visible`);
    assertMatches(await locator.innerText(), expected);
  });

/** Waits until the input has this value. */
export const expectValue = (locator, expected) =>
  eventually(async () => assertMatches(await locator.inputValue(), expected));

// A suite shares one browser tab, because opening a tab takes longer than most tests. The tests are
// still isolated, since each inspector is a new origin.
let browser, tab;

/** Starts programs and pages for one test, and stops them when the test ends. */
class Fixture {
  #cleanups = [];
  #errors = [];

  async daemon(...flags) {
    return this.#stopAtEnd(await startDaemon(...flags));
  }

  async inspector(target, options) {
    return this.#stopAtEnd(await startInspector(target, options));
  }

  async etcd() {
    return this.#stopAtEnd(await startEtcd(await this.folder()));
  }

  /** Joins a game as a guest, by a WebSocket's upgrade and one Hello, and reads nothing. */
  async guest(address) {
    const headers = {
      Connection: "Upgrade",
      Upgrade: "websocket",
      "Sec-WebSocket-Key": btoa("0123456789abcdef"),
      "Sec-WebSocket-Protocol": "orrery.v1",
      "Sec-WebSocket-Version": 13,
    };
    const [, socket] = await once(get(`http://${address}`, { headers }), "upgrade");
    const hello = [0, 16, ...Buffer.from("a-secret-of-text"), ...Array(9).fill(0)];
    const record = [1, hello.length, ...hello];
    socket.on("error", () => {}).resume();
    socket.write(Buffer.from([0x82, 0x80 | record.length, 0, 0, 0, 0, ...record]));
    this.#cleanups.push(async () => socket.destroy());
  }

  async folder() {
    const folder = await mkdtemp(join(tmpdir(), "orrery-inspector-"));
    this.#cleanups.push(() => rm(folder, { recursive: true }));
    return folder;
  }

  async file(content) {
    const folder = await this.folder();
    await writeFile(join(folder, "file"), content);
    return join(folder, "file");
  }

  /** Returns a page whose errors and requests are not checked. */
  async blankPage() {
    // One tab needs no more than one process, which spares the messages between processes.
    browser ??= await launchChromium(["--single-process"]);
    const page = (tab ??= await browser.newPage({ viewport }));
    page.setDefaultTimeout(timeoutMs);
    this.#cleanups.push(async () => {
      await page.unrouteAll({ behavior: "ignoreErrors" });
      await page.goto("about:blank");
      for (const event of ["pageerror", "dialog", "console", "request", "response"])
        page.removeAllListeners(event);
    });
    return page;
  }

  async page(url) {
    const page = await this.blankPage();
    page.removeAllListeners("request");
    page.on("pageerror", (error) => this.#errors.push(error.stack));
    page.on("dialog", (dialog) => this.#errors.push(`a dialog: ${dialog.message()}`));
    page.on("console", (message) => {
      // The tests themselves cause these two messages, by making calls fail and by reading a
      // canvas.
      if (/^(Failed to load resource|Canvas2D: Multiple readback)/.test(message.text())) return;
      this.#errors.push(message.text());
    });
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== url.origin)
        this.#errors.push(`a request to ${request.url()}`);
    });
    await page.goto(url.href);
    return page;
  }

  /** Starts a daemon, an inspector and a page, and waits until the page has reached the daemon. */
  async open(flags = pausedWorld) {
    const daemon = await this.daemon(...flags);
    const inspector = await this.inspector(daemon.target);
    const page = await this.page(inspector.url);
    await expectText(page.locator("#state"), /Paused|Running/);
    return { daemon, inspector, page };
  }

  async end() {
    for (const cleanup of this.#cleanups.reverse()) {
      await cleanup().catch((error) => this.#errors.push(error.message));
    }
    assert.deepEqual(this.#errors, []);
  }

  #stopAtEnd(program) {
    this.#cleanups.push(() => program.stop());
    return program;
  }
}

/** Runs each function as a test that is named by its key, with its own Fixture. */
export function suite(name, tests) {
  describe(name, () => {
    after(() => browser?.close());
    for (const [title, body] of Object.entries(tests)) {
      it(title, async () => {
        const fixture = new Fixture();
        try {
          await body(fixture);
        } finally {
          await fixture.end();
        }
      });
    }
  });
}

export const openTab = (page, name) => page.getByRole("tab", { name }).click();

export async function enter(locator, text) {
  await locator.fill(text);
  await locator.press("Enter");
}

export const field = (page, name) => page.getByRole("textbox", { name, exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** Opens each container of a card in turn. */
export async function expand(page, ...paths) {
  for (const path of paths) await button(page, path).click();
}

/** Presses a button that asks before it removes, and confirms. */
export async function pressTwice(page, name) {
  await button(page, name).click();
  await button(page, `${name}? Press again.`).click();
}

export async function openEntity(fixture, id, flags) {
  const opened = await fixture.open(flags);
  await enter(opened.page.locator("#entity-id"), id);
  return opened;
}

export const expectRows = (page, expected, table = "query") =>
  eventually(async () => {
    const rows = await page.locator(`#${table}-table tbody tr`).allInnerTexts();
    assert.deepEqual(
      rows.map((row) => row.split("\t")),
      expected,
    );
  });
