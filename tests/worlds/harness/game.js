import { Cluster, scenarios as clusterScenarios } from "../../cluster/harness/cluster.js";
import { loopback } from "../../cluster/harness/network.js";
import { traders } from "./traders.js";
import { World } from "./world.js";

/** Several worlds. Its `members` are all their daemons, and it has no coordinator. */
export class Game extends Cluster {
  /** The flag `--worlds` of each daemon is made from this: a list of names and addresses. */
  directory = [];

  /** Adds a daemon that no world knows of, and does not start it. `group` may be a `Cluster`. */
  addUnlisted(world, { name = world, flags = traders, group = this, access } = {}) {
    const member = new World(group, this, { world, name, flags, access, machine: loopback });
    for (const owner of new Set([this, group])) owner.members.push(member);
    return member;
  }

  /** Adds a daemon that those which start later know of, and does not start it. */
  add(world, options) {
    const member = this.addUnlisted(world, options);
    this.directory.push([world, member.address]);
    return member;
  }

  /** Adds these worlds, and waits until all are ready. */
  start(worlds, options) {
    return Promise.all(worlds.map((world) => this.add(world, options)).map((one) => one.up()));
  }

  /** Adds a world of two members with an etcd of their own, and gives their `Cluster`. */
  async addCluster(world) {
    const group = await Cluster.create(this.t);
    for (const name of [`${world}-a`, `${world}-b`]) this.add(world, { name, group });
    return group;
  }
}

export const createGame = (t) => Game.create(t, () => undefined);

/** Declares a test for each of `bodies`, with a game of its own. */
export const scenarios = (title, bodies) => clusterScenarios(title, bodies, createGame);
