// Starts the real orreryd, on loopback ports that the system chooses.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const build = process.env.BUILD_DIR ?? join(root, "build/release");
export const playground = `${build}/tests/players/playground.so`;

// The user's own settings must not reach the programs.
export const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^ORRERY(CTL)?_/.test(name)),
);

const running = new Set();
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const cleanups = new WeakMap();

/** Runs `cleanup` when the test `t` ends, before whatever was deferred earlier. */
export function defer(t, cleanup) {
  if (!cleanups.has(t)) {
    cleanups.set(t, []);
    t.after(async () => {
      const errors = [];
      for (const step of cleanups.get(t)) await (async () => step())().catch((e) => errors.push(e));
      if (errors.length > 0) throw errors[0];
    });
  }
  cleanups.get(t).unshift(cleanup);
}

export async function scratchFolder(t) {
  const folder = await mkdtemp(join(tmpdir(), "orrery-players-"));
  defer(t, () => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Resolves to the program's standard output. A failure's message has both of its outputs. */
export async function run(program, words, options = {}) {
  try {
    const all = { env, maxBuffer: 1 << 28, ...options };
    const result = promisify(execFile)(program, words, all);
    running.add(result.child);
    return (await result.finally(() => running.delete(result.child))).stdout;
  } catch (error) {
    error.message += error.stdout ?? "";
    throw error;
  }
}

/** Starts a process that cannot outlive the tests. `ended` gives its exit code, or its signal. */
export function launch([program, ...words], options) {
  const child = spawn(program, words, { env, ...options });
  running.add(child);
  const ended = once(child, "close").then(([code, signal]) => {
    running.delete(child);
    return code ?? signal;
  });
  return { child, ended };
}

/** Writes a build of the playground to `path`: "plain", or "extended" or "awkward", with more types. */
export async function writePlayground(path, flavour) {
  const file = await readFile(playground);
  file.write(`flavour:${flavour} `, file.indexOf("flavour:plain"));
  await writeFile(`${path}.new`, file);
  await rename(`${path}.new`, path);
}

/**
 * Starts a daemon, and stops it when the test `t` ends. `variables` are added to its environment,
 * as in `{ ORRERY_LIMITS_PLAYERS: "2" }`. A `launcher` must exec the daemon, as `prlimit` does.
 */
export function launchDaemon(t, flags, variables = {}, launcher = []) {
  const ports = ["--listen", "--metrics-listen", "--players-listen"]
    .filter((flag) => !flags.includes(flag))
    .flatMap((flag) => [flag, "127.0.0.1:0"]);
  const all = [...ports, "--workers", "2", "--log-format", "json", ...flags];
  const { child, ended } = launch([...launcher, `${build}/bin/orreryd`, ...all], {
    env: { ...env, ...variables },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  const failure = (code) => new Error(`orreryd ended with ${code}: ${log}`);

  const addresses = {};
  const ready = new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => {
      log += `${line}\n`;
      const record = line.startsWith("{") ? JSON.parse(line) : {};
      if (record.message === "listening") addresses[record.service] = record.address;
      if (record.message === "ready") resolve();
    });
    ended.then((code) => reject(failure(code)), reject);
  });
  ready.catch(() => {});

  let mayFail = false;
  const ctl = (...words) => run(`${build}/bin/orreryctl`, ["--target", addresses.grpc, ...words]);
  const daemon = {
    pid: child.pid,
    /** HOST:PORT, by the service: `grpc`, `metrics` or `players`. */
    addresses,
    get url() {
      return `ws://${addresses.players}`;
    },
    ready,
    ended,
    log: () => log,
    /** Runs orreryctl against this daemon, and gives its output. */
    ctl,
    json: async (...words) => JSON.parse(await ctl("--json", ...words)),
    /** Throws unless the daemon exits with 0, which also catches a sanitizer's report. */
    async stop() {
      child.kill("SIGTERM");
      const code = await ended;
      if (code !== 0 && !mayFail) throw failure(code);
    },
    /** Waits for a crash that the test causes. */
    crashed() {
      mayFail = true;
      return ended;
    },
    kill() {
      child.kill("SIGKILL");
      return daemon.crashed();
    },
  };
  defer(t, daemon.stop);
  return daemon;
}

/** The same, but it resolves once the daemon is ready. */
export async function startDaemon(...parameters) {
  const daemon = launchDaemon(...parameters);
  await daemon.ready.catch(async (error) => {
    // The caller gets the failure, so the test's end need not report it again.
    await daemon.crashed();
    throw error;
  });
  return daemon;
}

export const startPlayground = (t, flags = [], variables = {}) =>
  startDaemon(t, ["--plugin", playground, ...flags], variables);
