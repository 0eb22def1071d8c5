import assert from "node:assert/strict";

import { eventually, startProxy, until } from "../players/harness/index.js";
import { scenarios, smallBank, testPlugin } from "./harness/cluster.js";
import { assertHas, emit, resource, spawn } from "./harness/writes.js";

async function openStreams(member) {
  const watch = member.api.stream("Watch", { set: [{ id: 1 }] });
  const observe = member.api.stream("Observe", { onSpawned: true });
  await until(() => watch.responses.length > 0 && observe.responses.length > 0);
  const entered = () => watch.responses.flatMap((one) => one.deltas.flatMap((d) => d.entered));
  const spawned = () => observe.responses.flatMap((one) => one.notifications);
  return {
    watch,
    observe,
    /** Waits until both have shown the entity, and Observe just these. */
    untilShown: (...ids) =>
      eventually(() => {
        assert.deepEqual([watch.error, observe.error], [undefined, undefined]);
        assert.ok(entered().some(({ entities }) => entities.includes(ids.at(-1))));
        assert.deepEqual(
          spawned().flatMap(({ entities }) => entities),
          ids,
        );
      }),
  };
}

scenarios("a cluster's clients", {
  async "the first leads, and a standby serves reads and names it for the rest"(cluster) {
    const [a, b] = await cluster.start(2);
    assert.deepEqual([await a.serves("leader"), await b.serves("leader")], [true, false]);
    const table = new RegExp(`${a.address} +leader .*\n${b.address} +in sync `);
    assert.match(await b.daemon.ctl("cluster"), table);

    const streams = await openStreams(b);
    const entity = await spawn(a);
    await streams.untilShown(entity);
    await assertHas(b, entity);
    const requests = { Spawn: {}, Pause: {}, Resume: {}, Step: {}, ReloadPlugin: { name: "bank" } };
    for (const [method, request] of Object.entries(requests)) {
      const redirect = { status: "UNAVAILABLE", leader: a.address };
      await eventually(() => assert.rejects(b.call(method, request), redirect));
    }
    await streams.untilShown(entity, (await b.daemon.ctl("spawn")).trim());
    await cluster.assertSameWorld();
  },

  async "streams on both go on through a switchover, and an old timeline is refused"(cluster) {
    const [a, b] = await cluster.start(2);
    const streams = await Promise.all([a, b].map(openStreams));
    const { stamp, entities } = await a.call("Spawn");
    assert.match(await cluster.ctl("switchover"), new RegExp(`^${b.address} leads`));
    assert.equal(await cluster.settled(), b);
    await assert.rejects(spawn(b, { timeline: stamp.timeline }), { status: "ABORTED" });
    const later = await spawn(b);
    for (const one of streams) await one.untilShown(...entities, later);

    const resumed = a.api.stream("Observe", { onSpawned: true, after: stamp });
    await eventually(() => {
      assert.ifError(resumed.error);
      assert.deepEqual(resumed.responses.flatMap((one) => one.notifications)[0].entities, [later]);
    });
  },

  async "request ids, timers and a pause carry over, as does a write with skip_sync"(cluster) {
    const [a, b] = await cluster.start(2, ["--plugin", testPlugin("village")]);
    const ring = (at) => emit(at, "Ring", { bell: "noon", seconds: 1000 }, { requestId: "ring" });
    await ring(a);
    const { timers } = await a.call("ListTimers");
    const { stamp } = await a.call("Pause");
    const first = await spawn(a, { requestId: "first", skipSync: true });
    await a.kill();

    assert.equal(await cluster.settled(), b);
    await assertHas(b, first);
    assert.equal(await spawn(b, { requestId: "first", skipSync: true }), first);
    assert.equal((await ring(b)).outcome, "OUTCOME_ACCEPTED");
    assert.deepEqual((await b.call("ListTimers")).timers, timers);
    const status = await b.call("GetStatus");
    assert.deepEqual([status.paused, status.stamp.tick], [true, stamp.tick]);
    await b.call("Step", { ticks: Number(timers[0].dueTick) - Number(stamp.tick) + 1 });
    assert.deepEqual(await resource(b, "Diary.lines"), [`${timers[0].dueTick} noon 1`]);
  },

  async "an old leader drops what only it had, and ends the streams that showed it"(cluster) {
    const path = await startProxy(cluster.t, cluster.coordinator);
    const [a] = await cluster.start(1, [
      ...smallBank,
      "--cluster",
      `${path.url}/world`.replace("ws", "etcd"),
    ]);
    const [b] = await cluster.start(1);
    const { watch, observe } = await openStreams(a);
    // So it cannot unlist its standby.
    path.stall();
    await b.kill();
    const unpromised = assert.rejects(spawn(a), { status: "UNAVAILABLE", leader: undefined });
    await until(async () => (await a.call("GetStatus")).entities === "3");
    a.freeze();
    await cluster.settled([b.start()]);
    path.resume();
    a.thaw();

    await unpromised;
    assert.equal(await cluster.settled(), b);
    assert.equal((await a.call("GetStatus")).entities, "2");
    assert.equal((await until(() => watch.error)).status, "UNAVAILABLE");
    assert.equal((await until(() => observe.error)).status, "UNAVAILABLE");
    assert.deepEqual(
      observe.responses.flatMap((one) => one.notifications),
      [],
    );
    await cluster.assertSameWorld();
  },

  async "orreryctl writes once, although its first target is a frozen leader"(cluster) {
    const [a, b] = await cluster.start(2);
    a.freeze();
    await assertHas(b, (await cluster.ctl("spawn")).trim());
    assert.equal((await b.call("GetStatus")).entities, "3");
    a.thaw();
    await cluster.assertSameWorld();
  },
});
