// Takes `orreryctl new` and `orreryctl dev` through a first hour, from an installed Orrery.

/* global game */

import assert from "node:assert/strict";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { test } from "node:test";

import { startBrowser } from "../outpost/game.js";
import { build, defer, launch, run, scratchFolder, until } from "../players/harness/index.js";

/** Installs Orrery under a path with a space, and gives a function that runs its orreryctl. */
async function install(t) {
  const folder = await scratchFolder(t);
  const prefix = `${folder}/my orrery`;
  // Naming the component keeps CMake from overwriting the manifest of a real installation.
  await run("cmake", ["--install", build, "--prefix", prefix, "--component", "Unspecified"]);
  const program = `${prefix}/bin/orreryctl`;
  return { folder, program, ctl: (...words) => run(program, words, { cwd: folder }) };
}

function startDev(t, program, project) {
  const ports = ["--listen", "--metrics-listen", "--players-listen"];
  const words = ["dev", "--", ...ports.flatMap((flag) => [flag, "127.0.0.1:0"])];
  const { child, ended } = launch([program, ...words], { cwd: project, stdio: "pipe" });
  let unread = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (unread += text));
  const stop = () => (child.kill("SIGINT"), ended);
  defer(t, stop);
  return {
    stop,
    daemonId: async () => Number(await readFile(`/proc/${child.pid}/task/${child.pid}/children`)),
    /** Waits for the announcement, and gives all that was printed since the last. */
    async printed(announcement) {
      await until(() => announcement.test(unread)).catch(() => assert.fail(unread));
      const text = unread;
      unread = "";
      return text;
    },
    async edit(file, from, to) {
      const text = await readFile(`${project}/${file}`, "utf8");
      assert.ok(text.includes(from), from);
      await writeFile(`${project}/${file}`, text.replace(from, to));
    },
  };
}

test("new refuses a bad name and a folder that is in use, and changes nothing", async (t) => {
  const { folder, ctl } = await install(t);
  await assert.rejects(ctl("new", '4"ever'), /cannot name a game/);
  await mkdir(`${folder}/taken`);
  await writeFile(`${folder}/taken/game.cpp`, "mine");
  await assert.rejects(ctl("new", "taken"), /already exists/);
  assert.deepEqual((await readdir(folder)).sort(), ["my orrery", "taken"]);
  assert.deepEqual(await readdir(`${folder}/taken`), ["game.cpp"]);
  await assert.rejects(ctl("dev"), /no CMakeLists.txt here/);
  await assert.rejects(run(`${build}/bin/orreryctl`, ["new", `${folder}/x`]), /installed Orrery/);
});

test("a new project is played in a browser, and follows each save", async (t) => {
  const { folder, program, ctl } = await install(t);
  await ctl("new", "Gold-Rush/");
  const project = `${folder}/Gold-Rush`;
  const dev = startDev(t, program, project);
  const started = await dev.printed(/==> Play at .*\n/);
  const target = started.match(/service=grpc address=(\S+)/)[1];

  const page = await (await startBrowser(t)).newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(started.match(/Play at (\S+)/)[1]);
  await page.waitForFunction(() => window.game?.all("Coin").size === 10);
  assert.equal(await page.title(), "gold_rush");
  const self = await page.evaluate(() => {
    window.cuts = 0;
    game.onStatus(() => window.cuts++);
    return game.self;
  });

  /** Puts a coin at the player's feet, presses Space, and waits for that score. */
  async function grabUntil(coins) {
    const { at } = await page.evaluate(() => game.get(game.self, "Position"));
    const place = [`Position.at.x=${at.x}`, `Position.at.y=${at.y}`];
    await ctl("--target", target, "spawn", "Coin", ...place);
    await page.keyboard.press("Space");
    await page.waitForFunction((coins) => game.get(game.self, "Score").coins === coins, coins);
  }

  await t.test("the keys walk and grab", async () => {
    await page.keyboard.down("ArrowRight");
    await page.waitForFunction(() => game.get(game.self, "Position").at.x === 10);
    await page.keyboard.up("ArrowRight");
    await grabUntil(1);
  });

  await t.test("a compile error is shown, and the old build runs on", async () => {
    await dev.edit("game.cpp", "score.coins += 1;", "score.gems += 5;");
    assert.match(await dev.printed(/the old one runs on/), /game\.cpp:\d+.*error.*gems/);
    await grabUntil(2);
  });

  await t.test("a refused migration is shown, and the old build runs on", async () => {
    await dev.edit(
      "game.hpp",
      "int coins = 0;\n};\nORRERY_COMPONENT(Score, coins)",
      "int gems = 0;\n};\nORRERY_COMPONENT(Score, gems)",
    );
    assert.match(
      await dev.printed(/the old build runs on.*\n/),
      /Score\.coins is gone.*app\.rename/,
    );
    await grabUntil(3);
  });

  await t.test("a good save changes the rules, and the player stays connected", async () => {
    await dev.edit("game.cpp", "score.gems += 5;", "score.coins += 5;");
    await dev.edit(
      "game.hpp",
      "int gems = 0;\n};\nORRERY_COMPONENT(Score, gems)",
      "int coins = 0;\n};\nORRERY_COMPONENT(Score, coins)",
    );
    await dev.printed(/==> Reloaded/);
    await grabUntil(8);
    assert.deepEqual(await page.evaluate(() => [game.self, window.cuts]), [self, 0]);
  });

  await t.test("a daemon that dies, or whose config is saved, starts again", async () => {
    await dev.edit("world.toml", "data_dir", "tick_rate = 30\ndata_dir");
    const restarted = await dev.printed(/==> Play at .*\n/);
    assert.match(restarted, /entities=15 .*tick_rate=30/);
    process.kill(await dev.daemonId(), "SIGKILL");
    assert.match(await dev.printed(/==> Play at .*\n/), /started again[^]*entities=15/);
  });

  await t.test("Ctrl-C stops the daemon, and the project's own test passes", async () => {
    assert.equal(await dev.stop(), 0);
    await dev.printed(/stopping/);
    await run("cmake", ["--build", "build"], { cwd: project });
    assert.match(
      await run("ctest", ["--test-dir", "build"], { cwd: project }),
      /100% tests passed/,
    );
    assert.deepEqual(errors, []);
  });
});
