// The page agrees with the plugin on its types and on the rule of movement.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { startGame } from "./game.js";

const source = (name) => new URL(`../../plugins/outpost/page/src/${name}`, import.meta.url);

test("game.generated.ts is what orreryctl generates", async (t) => {
  const game = await startGame(t, {});
  const generated = await game.ctl("generate", "typescript");
  assert.equal(readFileSync(source("game.generated.ts"), "utf8"), generated, "see docs/outpost.md");
});

// The plugin's tests take the same walks. A row has a letter for each tile, from `a` in the order
// of the enum. A walk has a digit for each step, 3 (y + 1) + (x + 1), and then where it ends.
test("the page predicts where each walk of walks.txt ends", async () => {
  const { build } = createRequire(source("main.ts"))("esbuild");
  const entryPoints = [fileURLToPath(source("movement.ts"))];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
  const code = encodeURIComponent(outputFiles[0].text);
  const { stepped } = await import(`data:text/javascript,${code}`);

  const file = readFileSync(new URL("walks.txt", import.meta.url), "utf8");
  const lines = (kind) => [...file.matchAll(new RegExp(`^${kind} (.*)`, "gm"))].map(([, s]) => s);
  const tiles = "grass water beacon bush tree rock ore torch door wall turret".split(" ");
  const rows = lines("row");
  const map = { tileAt: ({ x, y }) => tiles[rows[y]?.charCodeAt(x) - 97] ?? "water" };
  let at = { x: 3.5, y: 3.5 };
  assert.equal(lines("walk").length, 24);
  for (const [steps, x, y] of lines("walk").map((line) => line.split(" "))) {
    for (const key of steps)
      at = stepped(map, at, { x: (key % 3) - 1, y: Math.floor(key / 3) - 1 });
    assert.deepEqual(at, { x: Number(x), y: Number(y) });
  }
});
