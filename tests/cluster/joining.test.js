import assert from "node:assert/strict";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";

import { eventually, run, until } from "../players/harness/index.js";
import { makeCertificate } from "../players/harness/port.js";
import { makeAccess } from "./harness/access.js";
import { scenarios, smallBank } from "./harness/cluster.js";
import { startEtcd } from "./harness/coordinators.js";
import { loopback, nextPort } from "./harness/network.js";
import { assertHas, spawn } from "./harness/writes.js";

const alone = [...smallBank, "--cluster", "off"];
const forcing = (epoch) => [...smallBank, "--cluster-force-epoch", epoch];
const shell = (cluster, script) => run("sh", ["-ec", script], { cwd: cluster.folder });
/** A copy fails if the daemon renames a file meanwhile. */
const backUp = (cluster, to) =>
  eventually(() => shell(cluster, `rm -rf ${to}; mkdir ${to}; cp a/0* ${to}/`));

/** The contents of a member's files, but for its lock and its record of crashes. */
async function worldFiles({ data }) {
  const names = (await readdir(data)).filter((name) => name.startsWith("0"));
  const entry = async (name) => [name, await readFile(`${data}/${name}`, "base64")];
  return Object.fromEntries(await Promise.all(names.map(entry)));
}

/** Runs the member with these flags until it has taken a write, and gives that entity. */
async function runOnce(member, flags) {
  member.start(flags);
  const entity = await eventually(() => spawn(member));
  await member.stop();
  return entity;
}

async function assertStopsUnchanged(member, reason) {
  const before = await worldFiles(member);
  await member.start().untilFailure(reason);
  assert.deepEqual(await worldFiles(member), before);
}

scenarios("joining a cluster", {
  async "a directory of another world or cluster stops its daemon, unchanged"(cluster) {
    const [a] = await cluster.start(1);
    const [b, c] = [cluster.add(), cluster.add()];
    await runOnce(b, alone);
    await assertStopsUnchanged(b, /another world/);
    await runOnce(c, [...smallBank, "--cluster", `${cluster.coordinator.url}2`]);
    await assertStopsUnchanged(c, /another cluster/);
    assert.equal((await a.view()).epoch, "1");
  },

  async "a copy with revisions that the cluster never had stops its daemon, unchanged"(cluster) {
    await cluster.start(1);
    const b = cluster.add();
    await backUp(cluster, "b");
    await runOnce(b, alone);
    await assertStopsUnchanged(b, /that the cluster never had/);
  },

  async "an empty disk at the leader's address waits, and then follows"(cluster) {
    const [a, b] = await cluster.start(2);
    const entity = await spawn(a);
    await cluster.settled();
    await Promise.all([a.kill(), b.kill()]);
    await a.wipe();
    await a.start().untilProblem(/not the leader's directory/);
    assert.deepEqual(await worldFiles(a), {});
    await assert.rejects(spawn(a), { status: "UNAVAILABLE", leader: "" });

    b.start();
    assert.equal(await cluster.settled(), b);
    await assertHas(a, entity);
  },

  async "a backup that is restored at the leader's address waits, and then follows"(cluster) {
    const [a, b] = await cluster.start(2);
    await backUp(cluster, "backup");
    const entity = await spawn(a);
    await cluster.settled();
    await Promise.all([a.kill(), b.kill()]);
    // The file `member` stays, as it would with a careless restore.
    await shell(cluster, "rm a/0*; cp backup/0* a/");
    await a.start().untilProblem(/not in sync/);
    assert.equal(await a.serves("leader"), false);

    b.start();
    assert.equal(await cluster.settled(), b);
    await assertHas(a, entity);
  },

  async "a member with a wrong token gets nothing, and joins once that is mended"(cluster) {
    const access = await makeAccess(cluster.t, [loopback]);
    const [a] = await cluster.start(1, smallBank, { access });
    const file = `${cluster.folder}/token`;
    const files = { ...access.files, "--cluster-token-file": file };
    await writeFile(file, "a-token-that-nobody-has", { mode: 0o600 });
    const b = cluster.add(smallBank, { access: { ...access, files } });
    await b.start().untilProblem(/cannot be followed: .*token/);
    await writeFile(file, access.token);
    await b.untilProblem(/cannot be followed: .*standby/);
    assert.deepEqual(await worldFiles(b), {});

    await writeFile(file, await readFile(access.files["--cluster-token-file"]));
    assert.equal(await cluster.settled(), a);
  },

  async "a member loads nothing from a leader that it cannot verify"(cluster) {
    const [access, other] = [
      await makeAccess(cluster.t, [loopback]),
      await makeAccess(cluster.t, [loopback]),
    ];
    const [a] = await cluster.start(1, smallBank, { access });
    const files = { ...access.files, "--cluster-ca": other.files["--cluster-ca"] };
    const b = cluster.add([...smallBank, "--insecure"], { access: { ...access, files } });
    await b.start().untilProblem(/cannot be followed: .*(certificate|verif)/i);
    assert.deepEqual(await worldFiles(b), {});
    assert.doesNotMatch(a.log(), /fetches the world/);
  },

  async "--cluster-force-epoch has a member that is not in sync take over, once"(cluster) {
    const [a, b] = await cluster.start(2);
    const kept = await spawn(a);
    await b.stop();
    await spawn(a);
    await a.kill();
    await b.start().untilProblem(/--cluster-force-epoch 1/);
    await b.stop();
    await cluster.settled([b.start(forcing("1"))]);
    a.start();
    assert.equal(await cluster.settled(), b);
    await assertHas(a, kept);
    assert.equal((await a.call("GetStatus")).entities, "3", "what it lacked is lost");

    await b.stop();
    b.start(forcing("1"));
    assert.equal(await cluster.settled(), a);
  },

  async "--cluster-force-epoch does nothing while the leader is alive"(cluster) {
    const [a, b] = await cluster.start(2);
    await b.stop();
    const entity = await spawn(a);
    b.start(forcing("1"));
    await until(() => /force-epoch is ignored/.test(b.log()));
    assert.equal(await cluster.settled(), a);
    await assertHas(b, entity);
  },

  async "a mistyped cluster name stops a member, and names the right one"(cluster) {
    const [a] = await cluster.start(1);
    await a.stop();
    await a
      .start([...smallBank, "--cluster", `${cluster.coordinator.url}x`])
      .untilFailure(/give this daemon that name/);
  },

  async "a standby that advertises another's address is refused"(cluster) {
    const [, b] = await cluster.start(2);
    const c = cluster.add().start([...smallBank, "--advertise", b.address]);
    await c.untilProblem(/another member has the address/);
  },

  async "a leader writes a lost record again; with no leader, one must be forced"(cluster) {
    const [a, b] = await cluster.start(2);
    const entity = await spawn(a);
    await cluster.coordinator.forget();
    await until(() => /written again/.test(a.log()));
    await until(() => cluster.coordinator.hasRecord());
    assert.equal(await cluster.settled(), a);

    await Promise.all([a.kill(), b.kill()]);
    await cluster.coordinator.forget();
    await a.start().untilProblem(/no record.*--cluster-force-epoch 1/);
    b.start(forcing("1"));
    assert.equal(await cluster.settled(), b);
    await assertHas(a, entity);
  },

  async "a member reaches etcd by TLS and a client certificate, past a dead endpoint"(cluster) {
    await makeCertificate(cluster.folder, [loopback.host]);
    const [cert, key] = ["crt", "key"].map((kind) => `${cluster.folder}/made.${kind}`);
    const { url } = await startEtcd(cluster.t, loopback, { cert, key });
    const endpoints = url.replace("//", `//${loopback.host}:${nextPort()},`);
    const flags = [...smallBank, "--cluster", endpoints, "--cluster-etcd-ca", cert];
    const a = cluster.add(flags).start();
    await until(async () => (await a.view()).coordinatorFailure);
    assert.deepEqual(await worldFiles(a), {});

    await a.stop();
    a.start([...flags, "--cluster-etcd-cert", cert, "--cluster-etcd-key", key]);
    assert.equal(await cluster.settled(), a);
  },

  async "a world goes into a cluster, and out of it"(cluster) {
    const a = cluster.add();
    const before = await runOnce(a, alone);
    await cluster.settled([a.start()]);
    const [b] = await cluster.start(1);
    const during = await spawn(a);
    await a.stop();
    await b.stop();

    await b.start(alone).untilFailure(/belongs to a cluster/);
    await rm(`${b.data}/member`);
    await b.start(alone).daemon.ready;
    await assertHas(b, before, during, await spawn(b));
  },
});
