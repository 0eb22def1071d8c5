import { run } from "./daemon.js";

/** What the kernel has counted on the open TCP connections of the process, in both directions. */
export async function traffic({ pid }) {
  const lines = (await run("ss", ["--tcp", "--info", "--processes", "--oneline"])).split("\n");
  const own = lines.filter((line) => line.includes(`pid=${pid},`)).join();
  const sum = (pattern) => [...own.matchAll(pattern)].reduce((all, [, n]) => all + Number(n), 0);
  const [bytes, packets] = [/ bytes_(?:sent|received):(\d+)/g, / segs_(?:in|out):(\d+)/g].map(sum);
  return { bytes, packets, seconds: performance.now() / 1000 };
}
