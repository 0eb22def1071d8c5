import assert from "node:assert/strict";

import { eventually, until } from "../players/harness/index.js";
import { scenarios, smallBank, testPlugin } from "./harness/cluster.js";
import { assertHas, emit, resource, spawn } from "./harness/writes.js";

const epochOf = async (member) => (await member.view()).epoch;

const hazards = ["--plugin", testPlugin("hazards")];
const poison = (member) => emit(member, "Sabotage", { how: "abort" }, { requestId: "poison" });

async function assertPoisonFails(cluster) {
  const leader = await cluster.settled();
  assert.equal((await poison(leader)).outcome, "OUTCOME_FAILED");
  await emit(leader, "Divide", { by: 2 });
  assert.equal(await resource(leader, "Tally.sum"), 50);
  await cluster.assertSameWorld();
}

scenarios("when something fails", {
  async "a healthy pair goes on while the coordinator is down"(cluster) {
    const [a, b] = await cluster.start(2);
    const epoch = await epochOf(a);
    cluster.coordinator.freeze();
    for (const member of [a, b]) await until(async () => (await member.view()).coordinatorFailure);
    const entity = await spawn(a);
    await eventually(() => assertHas(b, entity));
    assert.match(await cluster.ctl("cluster"), /COORDINATOR FAILED/);
    await assert.rejects(a.call("Switchover"), { status: "FAILED_PRECONDITION" });

    cluster.coordinator.thaw();
    await until(async () => (await a.view()).coordinatorFailure === "");
    assert.equal(await epochOf(await cluster.settled()), epoch);
  },

  async "a leader that loses the coordinator and its standby steps down"(cluster) {
    const [a, b] = await cluster.start(2);
    cluster.coordinator.freeze();
    await b.kill();
    await assert.rejects(spawn(a, { requestId: "once" }), { status: "UNAVAILABLE" });
    await eventually(async () => assert.equal(await a.serves("leader"), false));

    cluster.coordinator.thaw();
    await eventually(() => spawn(a, { requestId: "once" }));
    assert.equal((await a.call("GetStatus")).entities, "3");
  },

  async "a lost standby is unlisted, and catches up from the backlog"(cluster) {
    const [a, b] = await cluster.start(2);
    for (const [lose, restore] of [
      [() => b.kill(), () => b.start()],
      [() => b.freeze(), () => b.thaw()],
    ]) {
      await lose();
      const entity = await spawn(a);
      await eventually(async () => assert.equal(await a.metric("cluster_standbys_in_sync"), 0));
      restore();
      assert.equal(await cluster.settled(), a);
      await eventually(() => assertHas(b, entity));
      assert.equal(await b.metric("cluster_snapshots_fetched_total"), 0);
    }
  },

  async "a standby that is behind the backlog fetches the world afresh"(cluster) {
    const a = cluster.add().start(smallBank, { ORRERY_LIMITS_BACKLOG_BYTES: "100000" });
    await cluster.settled();
    const [b] = await cluster.start(1);
    await b.stop();
    await spawn(a);
    const columns = [{ field: "Account.gold", ints: Array(50_000).fill(2 ** 40) }];
    await a.call("Spawn", { columns });
    await spawn(a);
    b.start();
    await cluster.assertSameWorld();
    assert.equal(await b.metric("cluster_snapshots_fetched_total"), 1);
  },

  async "--cluster-require-standby refuses writes while there is none"(cluster) {
    const [a] = await cluster.start(1, [...smallBank, "--cluster-require-standby"]);
    const refusal = { status: "UNAVAILABLE", details: /require-standby/ };
    await assert.rejects(spawn(a), refusal);
    const [b] = await cluster.start(1);
    await spawn(a);
    await b.kill();
    await cluster.settled();
    await assert.rejects(spawn(a), refusal);
    b.start();
    await cluster.settled();
    await spawn(a);
    assert.equal((await a.call("GetStatus")).entities, "4", "a refused write takes no effect");
  },

  async "a leader whose directory is removed hands over, and then stops"(cluster) {
    const [a, b] = await cluster.start(2);
    const entity = await spawn(a);
    await a.wipe();
    await a.untilFailure(/handing over[^]*journal/);
    assert.equal(await cluster.settled(), b);
    await assertHas(b, entity);
    assert.equal((await emit(b, "Transfer", { to: entity, gold: 0 })).outcome, "OUTCOME_CANCELLED");
  },

  async "an input that crashes the leader fails, if that is back first"(cluster) {
    const [a, b] = await cluster.start(2, hazards);
    await assert.rejects(poison(a), { status: "UNAVAILABLE" });
    b.freeze();
    assert.equal(await a.daemon.crashed(), "SIGABRT");
    await cluster.settled([a.start()]);
    b.thaw();
    await assertPoisonFails(cluster);
  },

  async "an input that has crashed both members fails once they are back"(cluster) {
    const members = await cluster.start(2, hazards);
    for (const member of members) {
      await until(() => poison(member).then(assert.fail, () => !member.running));
      assert.equal(await member.daemon.crashed(), "SIGABRT");
    }
    for (const member of members) member.start();
    await assertPoisonFails(cluster);
  },

  async "a standby that diverges is unlisted, says so, and starts afresh"(cluster) {
    const [a] = await cluster.start(1, ["--plugin", testPlugin("fickle")]);
    // The game draws from the clock in its first ticks, and then whenever an entity is blessed.
    await until(async () => Number((await a.call("GetStatus")).stamp.tick) > 4);
    const [b] = await cluster.start(1, a.flags);
    const { self } = await b.view();
    await cluster.ctl("spawn", "Blessed");
    await eventually(() => assert.match(a.log(), /no longer in sync/));
    await eventually(() => assert.match(b.log(), /another result.*bless/));

    await cluster.assertSameWorld();
    assert.notEqual((await b.view()).self, self);
    assert.equal(await b.metric("cluster_divergences_total"), 1);
    assert.equal(await b.metric("cluster_snapshots_fetched_total"), 2);
  },
});
