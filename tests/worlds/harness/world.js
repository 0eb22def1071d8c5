import assert from "node:assert/strict";

import { Member } from "../../cluster/harness/member.js";
import { emit } from "../../cluster/harness/writes.js";
import { eventually, until } from "../../players/harness/index.js";

/** A place where daemons run the world named `world`, alone or as a member of its cluster. */
export class World extends Member {
  #game;

  constructor(group, game, options) {
    super(group, options);
    this.#game = game;
    this.world = options.world;
  }

  /** Does not wait. This start alone has the `extra` flags. */
  start(extra = [], variables = {}) {
    const others = this.#game.directory.filter(([world]) => world !== this.world);
    const flags = [...this.flags, "--world-name", this.world, ...extra];
    if (others.length > 0) flags.push("--worlds", others.map((entry) => entry.join("=")).join());
    return super.start(flags, variables);
  }

  /** The same, but it waits until the daemon answers. */
  async up(...parameters) {
    await this.start(...parameters).daemon.ready;
    await until(() => this.serves(""));
    return this;
  }

  ctl = (...words) => this.daemon.ctl(...words);
  list = () => this.call("ListWorlds");

  /** What ListWorlds says of another world. */
  async about(name) {
    return (await this.list()).worlds.find((other) => other.name === name);
  }

  /** How many of its messages have no verdict. */
  async waiting() {
    return (await this.list()).worlds.reduce((sum, { waiting }) => sum + Number(waiting), 0);
  }

  /** Sends an input, which must be accepted. */
  async accept(type, value) {
    const { outcome, reason } = await emit(this, type, value);
    assert.equal(outcome, "OUTCOME_ACCEPTED", reason);
  }

  /** Waits until every message has its verdict, and every answer has been handled. */
  drained() {
    return eventually(async () => {
      assert.equal(await this.waiting(), 0, `the messages that wait in ${this.name}`);
      const { timers } = await this.call("ListTimers", { limit: 10_000 });
      assert.ok(!timers.some(({ type }) => type.startsWith("AnswerTo")));
    });
  }

  /** Waits for many more ticks than a message needs to go there and back. */
  async runsOn() {
    const tick = async () => Number((await this.call("GetStatus")).stamp.tick);
    const last = (await tick()) + 20;
    await until(async () => (await tick()) >= last);
  }

  /** Some gauges are set only once a second. */
  untilMetric(name, value) {
    return eventually(async () => assert.equal(await this.metric(name), value, name));
  }

  /** Waits until the log, ListWorlds and orreryctl say why nothing goes to the world `name`. */
  untilError(name, pattern) {
    return eventually(async () => {
      assert.match((await this.about(name)).error, pattern);
      assert.match(this.messages(), pattern);
      if (!this.access) assert.match(await this.ctl("worlds"), pattern);
    });
  }

  /** The running daemon's log, without the quoting of JSON. */
  messages() {
    const records = this.daemon.log().match(/^\{.*/gm) ?? [];
    return records.map((line) => Object.values(JSON.parse(line)).join(" ")).join("\n");
  }
}
