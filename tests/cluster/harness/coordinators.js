// Real coordinators. Each gives its `url` for --cluster, the `variables` that a member needs, and a
// way to `freeze` and `thaw` it.

import { readFile } from "node:fs/promises";

import { defer, env, launch, root, scratchFolder, until } from "../../players/harness/index.js";
import { nextPort } from "./network.js";

/** Resolves once the server's output matches `ready`. */
async function startServer(t, command, ready) {
  const { child, ended } = launch(command, {
    env: { ...env, PATH: `${env.PATH}:${root}/build/tools/bin` },
  });
  let log = "";
  for (const output of [child.stdout, child.stderr]) output.on("data", (text) => (log += text));
  defer(t, () => (child.kill("SIGKILL"), ended));
  let over = false;
  ended.finally(() => (over = true)).catch((error) => (log += error));
  await until(() => over || ready.test(log));
  if (over) throw new Error(`${command.join(" ")} has ended; did scripts/setup run? ${log}`);
  return child.pid;
}

const signalsFor = (pid) => ({
  freeze: () => process.kill(pid, "SIGSTOP"),
  thaw: () => process.kill(pid, "SIGCONT"),
});

/** With `tls`, it serves by that `cert` and `key`, and demands the same certificate of its clients. */
export async function startEtcd(t, machine, tls) {
  const clients = `${tls ? "https" : "http"}://${machine.host}:${nextPort()}`;
  const peers = `http://${machine.host}:${nextPort()}`;
  const flags = Object.entries({
    "data-dir": await scratchFolder(t),
    "listen-client-urls": clients,
    "advertise-client-urls": clients,
    "listen-peer-urls": peers,
    // It has only itself to elect.
    "heartbeat-interval": 40,
    "election-timeout": 200,
    ...(tls && {
      "cert-file": tls.cert,
      "key-file": tls.key,
      "trusted-ca-file": tls.cert,
      "client-cert-auth": true,
    }),
  }).map(([name, value]) => `--${name}=${value}`);
  const pid = await startServer(t, [...machine.launcher, "etcd", ...flags], /serving.* client/);
  const url = `${clients.replace(/^https?/, "etcd")}/world`;
  const ask = async (method) => {
    const body = JSON.stringify({ key: btoa("/orrery/world") });
    return (await fetch(`${clients}/v3/kv/${method}`, { method: "POST", body })).json();
  };
  return {
    machine,
    url,
    variables: {},
    ...signalsFor(pid),
    forget: () => ask("deleterange"),
    hasRecord: async () => (await ask("range")).count === "1",
  };
}

export async function startKubernetes(t, machine) {
  const folder = await scratchFolder(t);
  const command = [...machine.launcher, `${root}/scripts/control-plane`, folder, machine.host];
  await startServer(t, command, /^ready$/m);
  const read = async (name) => (await readFile(`${folder}/${name}`, "utf8")).trim();
  const lines = (await read("member.env")).split("\n");
  return {
    machine,
    url: "kubernetes://orrery-standby/world",
    variables: Object.fromEntries(lines.map((line) => line.split("="))),
    ...signalsFor(Number(await read("apiserver.pid"))),
  };
}
