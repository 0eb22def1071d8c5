import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { build, eventually, run, scratchFolder } from "../../players/harness/index.js";
import { startEtcd } from "./coordinators.js";
import { Member } from "./member.js";
import { loopback } from "./network.js";

export const smallBank = ["--plugin", "bank", "--set", "bank.accounts=2"];
export const testPlugin = (name) => `${build}/tests/e2e/plugins/${name}.so`;

export class Cluster {
  members = [];
  /** The members' variables. With the default timeout, a busy machine's slow sync unlists a standby. */
  variables = { ORRERY_CLUSTER_TIMEOUT_SECONDS: "4" };

  /** It has no members yet. All of it ends with the test `t`. */
  static async create(t, startCoordinator = startEtcd, machine = loopback) {
    const folder = await scratchFolder(t);
    const coordinator = await startCoordinator(t, machine);
    return Object.assign(new this(), { t, folder, coordinator });
  }

  /** Adds a member, and does not start it. */
  add(flags = smallBank, { machine = loopback, access } = {}) {
    const name = String.fromCharCode("a".charCodeAt(0) + this.members.length);
    this.members.push(new Member(this, { name, machine, flags, access }));
    return this.members.at(-1);
  }

  /** Starts members one after the other, so that the first leads and the others are in sync. */
  async start(count, flags, options) {
    for (let i = 0; i < count; ++i) {
      this.add(flags, options).start();
      await this.settled();
    }
    return this.members.slice(-count);
  }

  get awake() {
    return this.members.filter(({ running, frozen }) => running && !frozen);
  }

  /** Waits until one of `members` leads, and exactly the others are in sync. Gives the leader. */
  settled(members) {
    return eventually(async () => {
      const all = members ?? this.awake;
      const views = await Promise.all(all.map((member) => member.view()));
      const leads = ({ role }) => role === "ROLE_LEADER";
      assert.equal(views.filter(leads).length, 1, "the number of leaders");
      const leaders = views.find(leads);
      const listed = leaders.members.filter(({ role }) => /LEADER|IN_SYNC/.test(role));
      assert.deepEqual(
        listed
          .map(({ id, role, connected }) => `${id} ${leaders.epoch} ${role} ${connected}`)
          .sort(),
        views.map(({ self, epoch, role }) => `${self} ${epoch} ${role} true`).sort(),
      );
      for (const member of all) assert.ok(await member.serves(""), `${member.name} is ready`);
      return all[views.indexOf(leaders)];
    });
  }

  /** Runs orreryctl with every member as a target. */
  ctl(...words) {
    const targets = this.members.map(({ address }) => address).join();
    return run(`${build}/bin/orreryctl`, ["--target", targets, ...words]);
  }

  /** Pauses the world, and waits until all members have the same hash at the same revision. */
  async assertSameWorld() {
    const leader = await this.settled();
    await leader.call("Pause");
    await eventually(async () => {
      const hashes = await Promise.all(this.awake.map((member) => member.call("Hash")));
      for (const hash of hashes) assert.deepEqual(hash, hashes[0]);
    });
  }

  /** Runs `body`, and adds the members' logs to its failure. */
  async explain(body) {
    try {
      return await body(this);
    } catch (cause) {
      const logs = this.members.map((member) => `--- ${member.name}\n${member.log()}`);
      throw new Error([cause.stack, ...logs].join("\n"), { cause });
    }
  }
}

/** Declares a test for each of `bodies`, with a cluster of its own. They mostly wait, so overlap. */
export function scenarios(title, bodies, create = (t) => Cluster.create(t)) {
  describe(title, { concurrency: 3 }, () => {
    for (const [name, body] of Object.entries(bodies)) {
      it(name, async (t) => (await create(t)).explain(body));
    }
  });
}
