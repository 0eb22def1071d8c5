// Uses the client as a newcomer does: from its tarball, with generated types, by the manual.

import assert from "node:assert/strict";
import { webcrypto } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import esbuild from "esbuild";
import WebSocket from "ws";

import { build, defer, root, run, scratchFolder } from "./harness/index.js";
import { startDaemon, writePlayground } from "./harness/index.js";

async function firstExample(page, language) {
  const text = await readFile(`${root}/docs/${page}`, "utf8");
  return text.split(`\`\`\`${language}\n`)[1].split("```")[0];
}

const typedProgram = (url) => `
import { connect, type Verdict } from "@orrery/client";
import { Item, Item_, Mood, Status, number_, type Game, type function_ } from "./playground.js";

const game = await connect<Game>("${url}");
const given: function_ = {
  ["__proto__"]: { polluted: 1 },
  constructor: "made",
  toString: number_.__proto__,
  length: [null, [Item_.lamp, Item_.rope]],
};
await game.send("await", { let: given });
const seen = await new Promise<function_>((resolve) => game.onEnter("function", (_, v) => resolve(v)));
const noted: Verdict<{ count: number }> = await game.send("Note", { number: 1 });
const flags: bigint = Status.wet | Status.cursed;
console.log(JSON.stringify([
  seen, "polluted" in seen, game.get(game.self, "__proto__"), game.resource("Game")?.then,
  noted.reply?.count, String(flags), Mood.afraid, Item.sword,
]));
game.close();

export function mistakes(): void {
  game.send("Shrug");
  game.get(game.self, "Likes")?.get(game.self)?.amount.toFixed();
  // @ts-expect-error The game does not accept it.
  game.send("Cheat");
  // @ts-expect-error A field is missing.
  game.send("Walk", { step: { x: 1 } });
  // @ts-expect-error The value is missing.
  game.send("Walk");
  // @ts-expect-error The field is hidden.
  game.get(game.self, "Health")?.weakness;
  // @ts-expect-error The copy is not to be written.
  game.get(game.self, "Position")!.at.x = 1;
  // @ts-expect-error It is a resource.
  game.onEnter("Weather", () => {});
  // @ts-expect-error The enum has no such value.
  const item: Item = 9;
  // @ts-expect-error The step gives another type.
  game.predict("Position", { Walk: (_, { step }) => step });
}
`;

test("the packed client", async (t) => {
  const cwd = await scratchFolder(t);
  await writeFile(`${cwd}/package.json`, JSON.stringify({ type: "module" }));
  const tarball = await run("npm", ["pack", "--silent", `${root}/clients/typescript`], { cwd });
  await run("npm", ["install", "--prefer-offline", "--no-audit", tarball.trim()], { cwd });

  const hello = await startDaemon(t, ["--plugin", `${build}/tests/players/hello.so`]);
  await writePlayground(`${cwd}/playground.so`, "awkward");
  const awkward = await startDaemon(t, ["--plugin", `${cwd}/playground.so`]);
  await hello.ctl("generate", "typescript", `${cwd}/game.ts`);
  await writeFile(`${cwd}/playground.ts`, await awkward.ctl("generate", "typescript"));

  const example = await firstExample("typescript.md", "ts");
  await writeFile(`${cwd}/hello.ts`, example.replace("ws://127.0.0.1:7470", hello.url));
  await writeFile(`${cwd}/typed.ts`, typedProgram(awkward.url));
  const flags = ["--strict", "--target", "es2022", "--module", "nodenext", "--skipDefaultLibCheck"];
  const tsc = `${root}/tests/players/node_modules/.bin/tsc`;
  await run(tsc, [...flags, "hello.ts", "typed.ts"], { cwd });

  await t.test("runs the manual's hello world, of under 30 lines on each side", async () => {
    const output = await run(process.execPath, ["hello.js"], { cwd });
    assert.match(output, /^(\d+) is at 0, 0\nrefused too far\n\1 walked to 0.5, 0\n$/);
    for (const side of [example, await firstExample("players.md", "cpp")]) {
      assert.ok(side.split("\n").length < 30);
    }
  });

  await t.test("has types for any name, and keeps awkward names as plain keys", async () => {
    const seen =
      '{"__proto__":{"polluted":1},"constructor":"made","toString":0,"length":[null,[1,0]]}';
    const output = await run(process.execPath, ["typed.js"], { cwd });
    assert.equal(output, `[${seen},false,{},5,1,"9223372036854775809",-1,1]\n`);
  });

  await t.test("is bundled for a page without ws, and stores a guest for each server", async () => {
    const { outputFiles, metafile } = await esbuild.build({
      stdin: { contents: 'export { connect } from "@orrery/client";', resolveDir: cwd },
      ...{ bundle: true, globalName: "orrery", write: false, metafile: true },
    });
    assert.deepEqual(
      Object.keys(metafile.inputs).filter((path) => path.includes("/ws/")),
      [],
    );

    const stored = new Map();
    const localStorage = { getItem: (key) => stored.get(key), setItem: stored.set.bind(stored) };
    const visit = async ({ url }, storage) => {
      const page = { URL, TextEncoder, TextDecoder, performance, setTimeout, clearTimeout };
      Object.assign(page, { WebSocket, crypto: webcrypto, localStorage: storage });
      const { connect } = runInNewContext(`${outputFiles[0].text}; orrery`, page);
      const player = await connect(url.replace("ws", "http"), { timeoutMs: Infinity });
      defer(t, () => player.close());
      return player.account;
    };
    const account = await visit(hello, localStorage);
    assert.equal(await visit(hello, localStorage), account);
    assert.notEqual(await visit(awkward, localStorage), account);
    assert.notEqual(await visit(hello, undefined), account);
  });

  await t.test("is the only language that orreryctl generates", async () => {
    await assert.rejects(hello.ctl("generate", "lua"), { code: 2, stderr: /only language/ });
    await assert.rejects(hello.ctl("generate", "typescript", cwd), { stderr: /cannot write/ });
  });
});
