import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";

export function launchChromium(flags = []) {
  const folders = process.env.PATH.split(delimiter);
  // The headless shell has no browser interface to draw, and so takes half of the CPU time.
  const executablePath = ["chromium-headless-shell", "chromium"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  if (!executablePath) throw new Error("chromium is not on PATH; scripts/setup test installs it");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    ...flags,
  ];
  return chromium.launch({ executablePath, args });
}

export const viewport = { width: 1280, height: 800 };
