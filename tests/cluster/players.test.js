import assert from "node:assert/strict";

import {
  defer,
  eventually,
  join,
  playground,
  RawConnection,
  startProxy,
  until,
} from "../players/harness/index.js";
import { scenarios } from "./harness/cluster.js";

const game = ["--plugin", playground];

/** The playground accepts a note whose number ends in 0, and counts them in its reply. */
class Notes {
  verdicts = [];

  constructor(player) {
    this.player = player;
  }

  send() {
    this.verdicts.push(this.player.send("Note", { number: 10 * this.verdicts.length }));
  }

  /** Sends notes while `action` runs, and until one that follows it has its verdict. */
  async during(t, action) {
    const timer = setInterval(() => this.send(), 30);
    defer(t, () => clearInterval(timer));
    await action();
    clearInterval(timer);
    this.send();
    await this.assertEachAppliedOnce();
  }

  async assertEachAppliedOnce() {
    const { player, verdicts } = this;
    let answers;
    Promise.all(verdicts).then((all) => (answers = all));
    assert.deepEqual(
      await until(() => answers),
      verdicts.map((_, i) => ({ outcome: "accepted", reply: { count: i + 1 } })),
    );
    const numbers = verdicts.map((_, i) => 10 * i);
    await eventually(() => assert.deepEqual([...player.get(player.self, "Ledger").notes], numbers));
  }
}

scenarios("a cluster's players", {
  async "a player plays on through a switchover, kill -9 and SIGSTOP"(cluster) {
    const [a, b] = await cluster.start(2, game);
    const player = await join(cluster.t, [b.url, a.url]);
    const { self } = player;
    const notes = new Notes(player);
    for (const fault of [
      (leader) => eventually(() => leader.call("Switchover")),
      (leader) => leader.kill(),
      (leader) => leader.freeze(),
    ]) {
      for (const member of [a, b]) member.running ? member.thaw() : member.start();
      const leader = await cluster.settled();
      await notes.during(cluster.t, async () => {
        await fault(leader);
        assert.notEqual(await cluster.settled(), leader);
      });
    }
    assert.equal(player.self, self);
    assert.doesNotMatch(await cluster.awake[0].daemon.ctl("get", "Backstage"), /disconnect/);
  },

  async "an input whose verdict died with the leader is not applied again"(cluster) {
    const [a, b] = await cluster.start(2, game);
    const proxy = await startProxy(cluster.t, a);
    const player = await join(cluster.t, [proxy.url, b.url]);
    const notes = new Notes(player);
    proxy.stall("down");
    notes.send();
    await until(async () => /notes=\[0\]/.test(await b.daemon.ctl("get", `${player.self}`)));
    await a.kill();
    proxy.cut();
    notes.send();
    await notes.assertEachAppliedOnce();
  },

  async "a standby sends a player to the leader"(cluster) {
    const [a, b] = await cluster.start(2, game);
    await eventually(async () => {
      const connection = await RawConnection.open(cluster.t, b.url);
      connection.hello();
      assert.deepEqual(await connection.closed(), { code: 4009, reason: a.url });
    });
    const player = await join(cluster.t, b.url);
    assert.equal((await player.send("Note", { number: 0 })).outcome, "accepted");
  },
});
