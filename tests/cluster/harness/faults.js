// What the history test does to a cluster of three that has settled. Each fault lasts until the
// cluster has dealt with it. The test then heals the network, and starts or thaws every process.

import { eventually, until } from "../../players/harness/index.js";

const hasProblem = async (member) => (await member.view()).problem;
const doesNotLead = async (member) => (await member.view()).role !== "ROLE_LEADER";

export const processFaults = {
  async "the leader is killed"({ leader, progress }) {
    await leader.kill();
    await progress();
  },
  async "the leader is killed, and starts again at once"({ leader }) {
    await leader.kill();
  },
  async "the leader is killed, and its disk is lost"({ leader, progress }) {
    await leader.kill();
    await leader.wipe();
    leader.start();
    await progress();
  },
  async "the leader freezes"({ leader, progress }) {
    leader.freeze();
    await progress();
  },
  async "the leader is stopped"({ leader, progress }) {
    await leader.stop();
    await progress();
  },
  async "the leader hands over"({ leader, standbys: [one], progress }) {
    await eventually(() => leader.call("Switchover", { to: one.address }));
    await progress([one]);
  },
  async "the leader and a standby are killed"({ leader, standbys: [one], progress }) {
    await Promise.all([leader.kill(), one.kill()]);
    await progress();
  },
  async "all are killed"({ leader, standbys }) {
    await Promise.all([leader, ...standbys].map((member) => member.kill()));
  },
  async "a standby freezes, and wakes as the only member left"({ leader, standbys, progress }) {
    const [one, other] = standbys;
    one.freeze();
    await progress();
    await Promise.all([leader.kill(), other.kill()]);
    one.thaw();
    await until(async () => (await hasProblem(one)) || !(await doesNotLead(one)));
  },
  async "the coordinator freezes, and then the leader"({
    coordinator,
    leader,
    standbys,
    progress,
  }) {
    coordinator.freeze();
    await progress();
    leader.freeze();
    await until(() => hasProblem(standbys[0]));
    coordinator.thaw();
    await progress();
  },
};

const machinesOf = (...processes) => processes.map(({ machine }) => machine);

export const networkFaults = {
  async "the leader reaches only its clients"({
    network,
    coordinator,
    leader,
    standbys,
    progress,
  }) {
    await network.cut(leader.machine, machinesOf(coordinator, ...standbys));
    await progress(standbys);
  },
  async "the leader reaches no standby"({ network, leader, standbys, progress }) {
    await network.cut(leader.machine, machinesOf(...standbys));
    await progress();
  },
  async "the leader reaches only one standby"({
    network,
    coordinator,
    leader,
    standbys,
    progress,
  }) {
    await network.cut(leader.machine, machinesOf(coordinator, standbys[0]));
    await progress(standbys);
  },
  async "the leader sends, but hears nothing"({
    network,
    coordinator,
    leader,
    standbys,
    progress,
  }) {
    for (const from of machinesOf(coordinator, ...standbys))
      await network.drop(from, leader.machine);
    await progress(standbys);
  },
};
