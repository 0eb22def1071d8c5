// The manual's commands, as they stand, for a backup beside a world's directory.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import { root, run } from "../../players/harness/index.js";

const manual = await readFile(`${root}/docs/durability.md`, "utf8");

function follow(heading, { data }) {
  const [, commands] = manual.match(new RegExp(`# ${heading}\n[^]*?\`\`\`sh\n([^]*?)\`\`\``));
  assert.match(commands, /\bcp /);
  const paths = { data, backup: `${data}.backup`, replaced: `${data}.replaced` };
  return run("sh", ["-ec", commands.replace(/data|backup|replaced/g, (word) => paths[word])]);
}

export const backUp = (world) => follow("Backup", world);
export const restore = (world) => follow("Restore a backup", world);
