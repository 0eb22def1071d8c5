// Usage: node measure.js [PLUGIN]
// Prints how smooth the map is, and what it costs the daemon, as a Markdown table.

import { setTimeout } from "node:timers/promises";

import { launchChromium, viewport } from "./chromium.js";
import { followTicks, startDaemon, startInspector } from "./programs.js";

const seconds = 15;

async function countersOf(daemon) {
  const text = await (await fetch(`http://${daemon.metrics}/metrics`)).text();
  const read = (name) =>
    Number(new RegExp(`^orrery_${name}\\S* (\\S+)$`, "m").exec(text)?.[1] ?? 0);
  return {
    seconds: performance.now() / 1000,
    ticks: read("ticks_total"),
    overruns: read("tick_overruns_total"),
    dropped: read("ticks_dropped_total"),
    queries: read("rpc_duration_seconds_count\\S*Query"),
  };
}

/** Runs in the page. Gives the gaps between animation frames, and counts the map's repaints. */
function watchFrames([duration, moving]) {
  const canvas = document.getElementById("map-canvas");
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const gaps = [];
  performance.setResourceTimingBufferSize(100_000);
  performance.clearResourceTimings();
  return new Promise((resolve) => {
    let first, last;
    requestAnimationFrame(function frame(now) {
      if (last) gaps.push(now - last);
      [first, last] = [first ?? now, now];
      // Zooming in on one side and out on the other also pans the map.
      const swing = Math.sin((now - first) / 400);
      const place = {
        clientX: left + width / 2 + 100 * swing * Math.cos((now - first) / 900),
        clientY: top + height / 2,
      };
      if (moving) canvas.dispatchEvent(new WheelEvent("wheel", { ...place, deltaY: -20 * swing }));
      if (now - first < duration) return requestAnimationFrame(frame);
      const repaints = performance.getEntriesByName(new URL("api/Map", location).href).length;
      resolve({ gaps: gaps.sort((a, b) => a - b), repaints });
    });
  });
}

async function printRow(daemon, name, activity) {
  let [lastReportAt, longestGap] = [Infinity, 0];
  const follower = await followTicks(daemon.target, () => {
    longestGap = Math.max(longestGap, performance.now() - lastReportAt);
    lastReportAt = performance.now();
  });
  const before = await countersOf(daemon);
  const { gaps = [], repaints = 0 } = (await activity()) ?? {};
  const after = await countersOf(daemon);
  await follower.stop();
  const rise = (counter) => after[counter] - before[counter];
  const gap = (share) => gaps[Math.ceil(share * gaps.length) - 1]?.toFixed(1) ?? "";
  const rates = [repaints, rise("queries"), rise("ticks")].map((n) =>
    (n / rise("seconds")).toFixed(1),
  );
  console.log(
    `| ${[name, gap(0.5), gap(0.99), ...rates, rise("overruns"), rise("dropped"), longestGap.toFixed(0)].join(" | ")} |`,
  );
}

const daemon = await startDaemon("--plugin", process.argv[2] ?? "million");
const inspector = await startInspector(daemon.target);
const browser = await launchChromium();
const page = await browser.newPage({ viewport });
await setTimeout(3000);

console.log(
  "| Page | Frame ms, median | p99 | Repaints/s | Queries/s | Ticks/s | Overruns | Dropped | Longest gap ms |",
);
console.log("|---|---:|---:|---:|---:|---:|---:|---:|---:|");
await printRow(daemon, "none", () => setTimeout(seconds * 1000));
await page.goto(inspector.url.href);
await page.locator("#map-count").waitFor();
for (const [name, moving] of Object.entries({ still: false, "zooming and panning": true })) {
  await printRow(daemon, name, () => page.evaluate(watchFrames, [seconds * 1000, moving]));
}
await page.locator("#map-fit").click();
await setTimeout(1000);
for (let step = 0; step < 7; ++step) await page.locator("#map-in").click();
await printRow(daemon, "still, zoomed in 17 times", () =>
  page.evaluate(watchFrames, [seconds * 1000, false]),
);
await browser.close();
await inspector.stop();
await daemon.stop();
