import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import { eventually } from "../players/harness/index.js";
import { replaceFile } from "../players/harness/port.js";
import { scenarios, testPlugin } from "./harness/cluster.js";
import { assertHas, resource, spawn } from "./harness/writes.js";

const ledger = (version) => ["--plugin", testPlugin(`ledger${version}`)];
const versionAt = async (member) => (await member.call("GetStatus")).plugins[0].version;

async function assertRuns(cluster, version, upgrades) {
  for (const member of cluster.awake) {
    await eventually(async () => assert.equal(await versionAt(member), version));
    if (upgrades) assert.equal(await resource(member, "Bank.upgrades"), upgrades);
  }
}

scenarios("updates", {
  async "a reload reaches the standby, which does not undo it when it leads"(cluster) {
    const file = `${cluster.folder}/ledger.so`;
    await replaceFile(file, await readFile(testPlugin("ledger1")));
    const [a] = await cluster.start(1, ["--plugin", file]);
    const [b] = await cluster.start(1, ledger(1));
    await replaceFile(file, await readFile(testPlugin("ledger2")));
    await a.call("ReloadPlugin", { name: "ledger", discard: ["Owes", "Rich"] });
    await assertRuns(cluster, "2", 1);

    await cluster.settled();
    await a.kill();
    assert.equal(await cluster.settled(), b);
    await assertRuns(cluster, "2", 1);
    assert.doesNotMatch(b.log(), /cannot move/, "it does not even try");
    a.start();
    await cluster.assertSameWorld();
  },

  async "a rolling update migrates the world once, when the leader gets SIGTERM"(cluster) {
    const [a, b] = await cluster.start(2, ledger(1));
    const account = (await cluster.ctl("spawn", "Account.percent=50")).trim();
    await b.stop();
    b.start(ledger(2));
    await cluster.settled();
    await assertRuns(cluster, "1");

    await a.stop();
    assert.match(a.log(), /has taken over/, "before the leader exits");
    a.start(ledger(2));
    await cluster.settled();
    await eventually(() => cluster.ctl("switchover"));
    assert.equal(await cluster.settled(), a);
    await assertRuns(cluster, "2", 1);
    assert.match(await cluster.ctl("get", account), /rate=0\.5\b/);
    await cluster.assertSameWorld();
  },

  async "a migration that is refused leaves the world running as it was"(cluster) {
    const [a] = await cluster.start(1, ledger(1));
    const [b] = await cluster.start(1, ledger(2));
    await cluster.ctl("set", "Bank.jinxed=true");
    await eventually(() => a.call("Switchover"));
    assert.equal(await cluster.settled(), b);
    await spawn(b);
    await eventually(() => assert.match(b.log(), /the bank is jinxed/));
    await assertRuns(cluster, "1");
    await cluster.assertSameWorld();
  },

  async "a member with no --plugin runs the world's builds, through a restart too"(cluster) {
    const [a] = await cluster.start(1, ledger(2));
    const [b] = await cluster.start(1, []);
    const entity = await spawn(a);
    await a.stop();
    await b.kill();
    assert.equal(await cluster.settled([b.start()]), b);
    await assertHas(b, entity);
    await assertRuns(cluster, "2");
    const days = await resource(b, "Bank.days");
    await eventually(async () => assert.notEqual(await resource(b, "Bank.days"), days));
  },
});
