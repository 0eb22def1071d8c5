// Starts outpost as scripts/play does, but on free ports, and plays it in Chromium.

/* global session, scene */

import { launchChromium, viewport } from "../inspector/chromium.js";
import {
  defer,
  root,
  scratchFolder,
  startDaemon,
  startProxy,
  startTwoWorlds,
} from "../players/harness/index.js";

async function flagsOf(t, config, settings) {
  const sets = Object.entries(settings).flatMap(([key, to]) => ["--set", `outpost.${key}=${to}`]);
  const data = await scratchFolder(t);
  return ["--config", `${root}/config/${config}.toml`, "--data-dir", data, ...sets];
}

/** Takes the players' URL and a function that runs orreryctl. */
const gameAt = (url, ctl) => ({
  url: `${url.replace("ws:", "http:")}/`,
  ctl,
  /** Puts a character in the middle of a cell. */
  place(entity, { x, y }) {
    const at = (type) => [`${type}.at.x=${x + 0.5}`, `${type}.at.y=${y + 0.5}`];
    return ctl("set", `${entity}`, ...at("Position"), ...at("Destination"));
  },
  give(entity, items) {
    const counts = Object.entries(items).map(([item, count]) => `Bag.items.${item}=${count}`);
    return ctl("set", `${entity}`, ...counts);
  },
});

/** The game is behind a proxy, which keeps its address through a restart, and takes `network`. */
export async function startGame(t, settings, network = {}) {
  const flags = await flagsOf(t, "outpost", settings);
  const proxy = await startProxy(t, await startDaemon(t, flags), network);
  return {
    ...gameAt(proxy.url, (...words) => proxy.daemon.ctl(...words)),
    stop: () => proxy.daemon.stop(),
    startAgain: async () => (proxy.daemon = await startDaemon(t, flags)),
  };
}

export async function startTwoGames(t, settings) {
  const { north, south } = await startTwoWorlds(t, (name) =>
    flagsOf(t, `outpost-${name}`, settings),
  );
  return { north: gameAt(north.url, north.ctl), south: gameAt(south.url, south.ctl) };
}

export async function startBrowser(t) {
  const browser = await launchChromium();
  defer(t, () => browser.close());
  return browser;
}

/** A guest with a browser profile of its own. In the page, `session` and `scene` are globals. */
export class Player {
  /** What the page has thrown, or logged as an error. */
  errors = [];

  static async join(browser, url, name, options = {}) {
    const player = new Player();
    const page = (player.page = await browser.newPage({ viewport, ...options }));
    page.on("pageerror", (error) => player.errors.push(error.message));
    page.on("console", (line) => {
      const expected = line.type() !== "error" || line.text().startsWith("WebSocket connection");
      if (!expected) player.errors.push(line.text());
    });
    await page.goto(url);
    await player.until(() => window.session);
    player.entity = await page.evaluate(() => session.client.self);
    await page.getByLabel("Your name").fill(name);
    await page.keyboard.press("Enter");
    await player.until((name) => session.nameOf(session.client.self) === name, name);
    return player;
  }

  until(condition, argument) {
    return this.page.waitForFunction(condition, argument, { polling: 25 });
  }

  async untilDrawnAt({ x, y }) {
    const arrived = ([x, y]) => {
      const at = session.drawnAt(session.client.self);
      const center = scene.toWorld({ x: innerWidth / 2, y: innerHeight / 2 });
      return at.x === x && at.y === y && Math.hypot(center.x - x, center.y - y) < 0.05;
    };
    await this.until(arrived, [x + 0.5, y + 0.5]);
  }

  async pointAt(cell) {
    const [x, y] = await this.page.evaluate(({ x, y }) => {
      const [origin, unit] = [scene.toWorld({ x: 0, y: 0 }), scene.toWorld({ x: 1, y: 1 })];
      return [x + 0.5 - origin.x, y + 0.5 - origin.y].map((tiles) => tiles / (unit.x - origin.x));
    }, cell);
    await this.page.mouse.move(x, y);
  }

  async say(text) {
    await this.page.keyboard.press("Enter");
    await this.page.keyboard.insertText(text);
    await this.page.keyboard.press("Enter");
  }
}
