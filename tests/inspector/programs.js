// Starts the real orreryd and orreryctl, each on a port that the system chooses.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const build =
  process.env.BUILD_DIR ?? fileURLToPath(new URL("../../build/release", import.meta.url));
const [orreryd, orreryctl] = [`${build}/bin/orreryd`, `${build}/bin/orreryctl`];
export const hoard = `${build}/tests/inspector/hoard.so`;
export const oddities = `${build}/tests/inspector/oddities.so`;
export const outpostAssets = fileURLToPath(new URL("../../plugins/outpost", import.meta.url));

// The user's own settings must not reach the programs.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("ORRERY_")),
);
env.PATH += `:${fileURLToPath(new URL("../../build/tools/bin", import.meta.url))}`;

const running = new Set();
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

/** Resolves once `ready` accepts a line of `stream`, and rejects if the program ends before. */
async function start(program, flags, stream, ready) {
  const child = spawn(program, flags, { env });
  running.add(child);
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const ended = once(child, "close").then(([code, signal]) => {
    running.delete(child);
    return { code: code ?? signal, log };
  });
  await new Promise((resolve, reject) => {
    createInterface(child[stream]).on("line", (line) => ready(line) && resolve());
    ended.then(({ code }) => reject(new Error(`${program} ended with ${code}: ${log}`)), reject);
  });
  let mayFail = false;
  return {
    pid: child.pid,
    /** Waits for a crash that the test causes. */
    async crashed() {
      mayFail = true;
      await ended;
    },
    /** Throws unless the program exits with 0, which also catches a sanitizer's report. */
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      const { code } = await ended;
      if (code !== 0 && !mayFail) throw new Error(`${program} ended with ${code}: ${log}`);
    },
  };
}

export async function startDaemon(...flags) {
  const addresses = {};
  const ports = ["--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"];
  const all = [...ports, "--workers", "2", "--log-format", "json", ...flags];
  const daemon = await start(orreryd, all, "stderr", (line) => {
    const record = line.startsWith("{") ? JSON.parse(line) : {};
    if (record.message === "listening") addresses[record.service] = record.address;
    return record.message === "ready";
  });
  /** Runs orreryctl against this daemon, and gives its answer. */
  const ctl = async (...words) => {
    const command = ["--target", addresses.grpc, "--json", ...words];
    return JSON.parse((await promisify(execFile)(orreryctl, command, { env })).stdout);
  };
  return {
    ...daemon,
    target: addresses.grpc,
    metrics: addresses.metrics,
    players: addresses.players,
    ctl,
  };
}

/** Starts an etcd of one node. The process id makes its loopback address this process's own. */
export async function startEtcd(folder) {
  const { pid } = process;
  const host = [127, 64 + (pid >> 16), (pid >> 8) & 255, pid & 255].join(".");
  const flags = Object.entries({
    "data-dir": folder,
    "listen-client-urls": `http://${host}:17001`,
    "advertise-client-urls": `http://${host}:17001`,
    "listen-peer-urls": `http://${host}:17002`,
    "heartbeat-interval": 40,
    "election-timeout": 200,
  }).map(([name, value]) => `--${name}=${value}`);
  const etcd = await start("etcd", flags, "stderr", (line) => /serving.* client/.test(line));
  // It ends by the signal, and not with 0.
  const stop = async () => void (await Promise.all([etcd.crashed(), etcd.stop("SIGKILL")]));
  return { stop, url: `etcd://${host}:17001/world` };
}

/** Calls `onReport` as each tick's report arrives. */
export const followTicks = (target, onReport) =>
  start(orreryctl, ["--target", target, "--json", "top"], "stdout", () => (onReport(), true));

export async function startInspector(target, { flags = [], port = 0 } = {}) {
  let url;
  const all = ["--target", target, ...flags, "ui", "--port", String(port)];
  const inspector = await start(orreryctl, all, "stdout", (line) => (url = new URL(line)));
  return { ...inspector, url };
}
