// The machines that a cluster runs on. Each has a `host`, and a `launcher` for its programs.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";

import { defer, launch, run } from "../../players/harness/index.js";

let lastPort = 17_000;

/** A member keeps its ports through restarts, so they are below those that the kernel hands out. */
export const nextPort = () => ++lastPort;

/** The process id makes the address this process's own, so that nobody else wants its ports. */
const ownLoopback = [127, 64 + (process.pid >> 16), (process.pid >> 8) & 255, process.pid & 255];
export const loopback = { host: ownLoopback.join("."), launcher: [] };

const unshare = ["unshare", "--map-root-user", "--net"];
const ip = (words, launcher = []) => {
  const [program, ...rest] = [...launcher, "ip", ...words.split(" ")];
  return run(program, rest);
};

/**
 * Runs this file again in a network namespace, so that the machine's own network is never touched,
 * and exits with its result. It returns nothing in there, or else why there can be no namespace.
 */
export async function enterOwnNetwork() {
  if (process.env.IN_OWN_NETWORK) return;
  const probe = "ip link add type veth && ip rule add blackhole";
  const [program, ...words] = unshare;
  const { status, stderr, error } = spawnSync(program, [...words, "sh", "-c", probe]);
  if (status !== 0) return `there are no network namespaces: ${error ?? stderr}`.trim();

  const child = spawn(program, [...words, process.execPath, ...process.argv.slice(1)], {
    env: { ...process.env, IN_OWN_NETWORK: "1" },
    stdio: "inherit",
  });
  // SIGKILL would leave it no time to end its daemons.
  process.on("exit", () => child.kill("SIGTERM"));
  const [code] = await once(child, "close");
  process.exit(code ?? 1);
}

/** Namespaces whose packets this process's namespace routes. So it always reaches them all. */
export class Namespaces {
  #cuts = [];

  static async create(t, count) {
    if (!process.env.IN_OWN_NETWORK) throw new Error("call enterOwnNetwork first");
    await writeFile("/proc/sys/net/ipv4/ip_forward", "1");
    const network = new Namespaces();
    network.machines = await Promise.all(Array.from({ length: count }, (_, i) => addMachine(t, i)));
    return network;
  }

  /** Drops what `from` sends to `to`, and tells neither. */
  async drop(from, to) {
    const rule = `from ${from.host} to ${to.host} blackhole`;
    this.#cuts.push(rule);
    await ip(`rule add ${rule}`);
  }

  async cut(one, others) {
    await Promise.all(others.flatMap((other) => [this.drop(one, other), this.drop(other, one)]));
  }

  async heal() {
    await Promise.all(this.#cuts.splice(0).map((rule) => ip(`rule delete ${rule}`)));
  }
}

async function addMachine(t, index) {
  // The namespace lasts while `cat` waits for its input.
  const { child } = launch(["unshare", "--net", "sh", "-c", "echo && exec cat"]);
  defer(t, () => child.kill());
  await once(child.stdout, "data");
  const launcher = ["nsenter", `--net=/proc/${child.pid}/ns/net`];
  const [link, router, host] = [`machine${index}`, `10.0.${index}.1`, `10.0.${index}.2`];
  await ip(`link add name ${link} up type veth peer name eth0 netns ${child.pid}`);
  await ip(`address add ${router}/24 dev ${link}`);
  await ip(`address add ${host}/24 dev eth0`, launcher);
  for (const device of ["lo", "eth0"]) await ip(`link set ${device} up`, launcher);
  await ip(`route add default via ${router}`, launcher);
  return { host, launcher };
}
