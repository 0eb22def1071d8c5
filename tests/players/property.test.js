// Players stir a world while their connections and the daemon fail. SEED=N tries another history.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import * as harness from "./harness/index.js";
import { actualCopy, assertCopy, expectedCopy, mirror, readWorld } from "./harness/model.js";
import { seededRandom } from "./harness/random.js";
import { Wiretap } from "./harness/wiretap.js";

const seed = process.env.SEED ?? "1";

class Scene {
  seats = [];
  /** Only a crash loses history, and so may get an input refused as stale. */
  mayBeStale = false;
  #notes = 0;
  #flavour = "plain";

  constructor(t, { nearest, flags }) {
    Object.assign(this, { t, nearest, flags, random: seededRandom(`${seed} ${nearest}`) });
  }

  async begin() {
    this.folder = await harness.scratchFolder(this.t);
    await harness.writePlayground(`${this.folder}/playground.so`, this.#flavour);
    await this.start();
    for (let seat = 0; seat < 4; seat++) {
      const proxy = await harness.startProxy(this.t, this.daemon);
      const wiretap = new Wiretap();
      const player = await harness.join(this.t, proxy.url, { WebSocket: wiretap.WebSocket });
      // Apart, so that no two tie for being the nearest.
      await player.send("Walk", { step: { x: 1 + this.random(), y: seat } });
      this.seats.push({ player, proxy, wiretap, mirror: mirror(player), sent: [], ledger: [] });
    }
  }

  async start() {
    this.daemon = await harness.startDaemon(this.t, [
      ...["--plugin", `${this.folder}/playground.so`, "--data-dir", `${this.folder}/data`],
      ...["--set", `playground.nearest=${this.nearest}`, ...this.flags],
    ]);
    for (const { proxy } of this.seats) proxy.daemon = this.daemon;
  }

  async reload(flavour = this.#flavour) {
    await harness.writePlayground(`${this.folder}/playground.so`, (this.#flavour = flavour));
    await this.daemon.ctl("reload", "playground");
  }

  /** The pauses only spread the inputs over ticks. Nothing depends on their length. */
  async play(steps) {
    for (; steps > 0; steps--, await setTimeout(15)) {
      for (const { player, sent } of this.seats) {
        const number = ++this.#notes;
        const stir = { seed: Math.floor(this.random() * 2 ** 32), changes: 6 };
        const step = { x: 4 * this.random() - 2, y: 4 * this.random() - 2 };
        sent.push({ number, verdict: player.send("Note", { number }) });
        sent.push(
          { verdict: player.send("Stir", stir) },
          { verdict: player.send("Walk", { step }) },
        );
      }
    }
  }

  /** Plays while some of the connections are stalled, and then lets `end` deal with each. */
  async stall(directions, end) {
    const proxies = this.seats
      .map(({ proxy }) => proxy)
      .filter((_, i) => i === 0 || this.random() < 0.6);
    for (const proxy of proxies) proxy.stall(...directions);
    await this.play(5);
    await end(proxies);
    for (const proxy of proxies) proxy.resume();
  }

  async checkVerdicts() {
    for (const { sent, ledger } of this.seats) {
      for (const { number, verdict: promise } of sent.splice(0)) {
        const verdict = await promise;
        if (this.mayBeStale && /lost/.test(verdict.reason)) {
          assert.equal(verdict.outcome, "refused");
        } else if (number === undefined) {
          assert.deepEqual(verdict, { outcome: "accepted", reply: undefined });
        } else if (number % 10 === 3) {
          assert.deepEqual(verdict, { outcome: "refused", reason: `no ${number}` });
        } else if (number % 10 === 7) {
          assert.equal(verdict.outcome, "failed");
        } else {
          assert.deepEqual(verdict, { outcome: "accepted", reply: { count: ledger.push(number) } });
        }
      }
    }
    this.mayBeStale = false;
  }

  async checkCopies(name) {
    const world = await readWorld(this.daemon);
    for (const [seat, { player, mirror, ledger }] of this.seats.entries()) {
      assert.deepEqual(world.entities.get(String(player.self)).Ledger.notes, ledger);
      const expected = expectedCopy(world, player.self, this.nearest);
      await harness.eventually(() => {
        assertCopy(actualCopy(player), expected, `seat ${seat} after ${name}`);
      });
      assert.deepEqual(mirror, actualCopy(player));
    }
  }
}

const cut = (proxies) => proxies.forEach((proxy) => proxy.cut());

const faults = {
  "a stall": (scene) => scene.stall(["up", "down"], () => {}),
  "a cut that loses inputs": (scene) => scene.stall(["up"], cut),
  "a cut that loses verdicts": (scene) => scene.stall(["down"], cut),
  "a reload": (scene) => scene.reload(),
  "a new schema": (scene) => scene.stall(["up"], () => scene.reload("extended")),
  async SIGTERM(scene) {
    await Promise.all([scene.daemon.stop(), scene.play(3)]);
    await scene.start();
  },
  "kill -9": (scene) =>
    scene.stall(["down"], async (proxies) => {
      scene.mayBeStale = true;
      await scene.daemon.kill();
      cut(proxies);
      await scene.start();
    }),
};

async function checkProperties(t, options) {
  t.diagnostic(`SEED=${seed}`);
  const scene = new Scene(t, options);
  await scene.begin();
  const order = Object.keys(faults).map((name) => ({ name, rank: scene.random() }));
  for (const { name } of order.sort((a, b) => a.rank - b.rank)) {
    await scene.daemon.ctl("set", "Backstage.moving=true");
    await scene.play(4);
    await faults[name](scene);
    await scene.play(4);
    await scene.checkVerdicts();
    await scene.daemon.ctl("set", "Backstage.moving=false");
    await scene.checkCopies(name);
  }

  const frames = scene.seats.flatMap(({ wiretap }, seat) => {
    wiretap.checkBits(seat);
    return wiretap.checkFrames(seat);
  });
  const entities = frames.flatMap((frame) => [...frame.entities]);
  const seen = new Set(entities.flatMap(([, values]) => [...values.keys()]));
  for (const type of ["Scalars", "Beacon", "Flying", "Likes", "Follows", "Plans"]) {
    assert.ok(seen.has(type), `no ${type} was ever seen`);
  }
  assert.ok(
    entities.some(([entity]) => entity >> 32n > 1n),
    "no id was reused",
  );
  return frames;
}

test("copies equal brute force, secrets stay off the wire, and inputs apply once", async (t) => {
  await checkProperties(t, { nearest: 0, flags: [] });
});

test("the same holds for the nearest few, under a tight budget", async (t) => {
  const flags = ["--players-bandwidth-bytes", "3000", "--players-frame-rate", "60"];
  const frames = await checkProperties(t, { nearest: 12, flags });
  assert.ok(frames.filter(({ complete }) => !complete).length > 20, "the budget was not tight");
});

// Players share one copy of a small world, and each have their own in a large one.
test("the same holds in a large world", async (t) => {
  await checkProperties(t, { nearest: 20, flags: ["--set", "playground.boulders=5000"] });
});
