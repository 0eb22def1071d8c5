import assert from "node:assert/strict";
import { rm } from "node:fs/promises";

import { Api } from "../../players/harness/api.js";
import { defer, eventually, launchDaemon } from "../../players/harness/index.js";
import { metric } from "../../players/harness/port.js";
import { nextPort } from "./network.js";

/** A place in a cluster: an address and a directory, which outlast each daemon that runs there. */
export class Member {
  /** Whether it has a process, and whether that is stopped by SIGSTOP. */
  running = false;
  frozen = false;
  #cluster;
  #daemons = [];

  /** Every start has `flags`, unless it names others. `access` is as `makeAccess` gives it. */
  constructor(cluster, { name, machine, flags, access }) {
    this.#cluster = cluster;
    Object.assign(this, { name, machine, flags, access });
    this.data = `${cluster.folder}/${name}`;
    this.address = `${machine.host}:${nextPort()}`;
    this.playersAddress = `${machine.host}:${nextPort()}`;
    this.url = `ws://${this.playersAddress}`;
    this.api = new Api(this.address, access);
    defer(cluster.t, () => this.api.close());
  }

  get daemon() {
    return this.#daemons.at(-1);
  }

  /** Does not wait, because a member that cannot join never gets ready. */
  start(flags = this.flags, variables = {}) {
    const { t, coordinator } = this.#cluster;
    const { launcher } = this.machine;
    const all = ["--listen", this.address, ...flags];
    if (this.data) all.push("--data-dir", this.data);
    if (coordinator && !flags.includes("--cluster")) all.push("--cluster", coordinator.url);
    if (this.access) all.push(...Object.entries(this.access.files).flat());
    if (launcher.length === 0) {
      all.push("--players-listen", this.playersAddress, "--players-advertise", this.url);
    }
    const environment = {
      ...this.#cluster.variables,
      ...coordinator?.variables,
      POD_NAME: this.name,
      ...variables,
    };
    const daemon = launchDaemon(t, all, environment, launcher);
    this.#daemons.push(daemon);
    this.running = true;
    daemon.ended.then(() => (this.running = this.frozen = false));
    defer(t, () => this.thaw());
    return this;
  }

  kill = () => this.daemon.kill();
  stop = () => this.daemon.stop();
  wipe = () => rm(this.data, { recursive: true });

  freeze() {
    this.frozen = process.kill(this.daemon.pid, "SIGSTOP");
  }

  thaw() {
    if (this.frozen) process.kill(this.daemon.pid, "SIGCONT");
    this.frozen = false;
  }

  call = (...parameters) => this.api.call(...parameters);
  metric = (name) => metric(this.daemon, `orrery_${name}`);
  /** The logs of all its daemons. */
  log = () => this.#daemons.map((daemon) => daemon.log()).join("\n");

  /** The answer to GetCluster, with the member's own `role`. */
  async view() {
    const view = await this.call("GetCluster", {}, 2000);
    return { ...view, role: view.members.find(({ id }) => id === view.self).role };
  }

  async serves(service) {
    return (await this.call("Check", { service })).status === "SERVING";
  }

  /** Waits until both GetCluster and the log give this reason why it cannot join. */
  untilProblem(pattern) {
    return eventually(async () => {
      assert.match((await this.view()).problem, pattern);
      assert.match(this.daemon.log(), pattern);
    });
  }

  /** Waits until the daemon has stopped by itself, for this reason. */
  async untilFailure(pattern) {
    const ending = this.daemon.crashed();
    await eventually(() => assert.ok(!this.running, `${this.name} runs on`));
    assert.equal(await ending, 1);
    assert.match(this.daemon.log(), pattern);
  }
}
