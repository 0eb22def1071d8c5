// What a member takes of its machine, and the rule by which that counts as level.

import { readdir, readFile, stat } from "node:fs/promises";

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

const peak = (numbers) => Math.max(...numbers);

/** How a window's samples make one figure, and the most that the late one may be, given the early. */
const rules = {
  residentKiB: { figure: median, limit: (early) => early * 1.05 },
  descriptors: { figure: median, limit: (early) => early + 2 },
  threads: { figure: median, limit: (early) => early + 2 },
  // For a while after each reload it holds two builds, so a median would jump between two sizes.
  directoryKiB: { figure: peak, limit: (early) => early * 1.1 },
  // A standby that fetches the world afresh starts a new node, which would hide a leak.
  fetches: { figure: peak, limit: (early) => early },
};

async function bytesIn(folder) {
  let bytes = 0;
  for (const name of await readdir(folder)) {
    try {
      bytes += (await stat(`${folder}/${name}`)).size;
    } catch (error) {
      // The daemon may have pruned it meanwhile.
      if (error.code !== "ENOENT") throw error;
    }
  }
  return bytes;
}

export async function usageOf({ daemon: { pid }, data, metric }) {
  const status = await readFile(`/proc/${pid}/status`, "utf8");
  const field = (name) => Number(status.match(new RegExp(`^${name}:\\s*(\\d+)`, "m"))[1]);
  return {
    residentKiB: field("VmRSS"),
    descriptors: (await readdir(`/proc/${pid}/fd`)).length,
    threads: field("Threads"),
    directoryKiB: Math.round((await bytesIn(data)) / 1024),
    fetches: await metric("cluster_snapshots_fetched_total"),
  };
}

/** Compares two lists of one process's samples. Gives a row for each measure. */
export function trends(earlySamples, lateSamples) {
  return Object.entries(rules).map(([measure, { figure, limit }]) => {
    const figureOf = (samples) => figure(samples.map((sample) => sample[measure]));
    const [early, late] = [earlySamples, lateSamples].map(figureOf);
    return { measure, early, late, level: late <= limit(early) };
  });
}
