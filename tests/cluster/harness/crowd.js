// Players of the playground who come and go, and what the world must hold of each.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { eventually, join, until } from "../../players/harness/index.js";
import { trusting } from "../../players/harness/login.js";
import { actualCopy, assertCopy, expectedCopy } from "../../players/harness/model.js";

const stepMs = 400;
const [chanceToLeave, chanceOfCut] = [0.02, 0.01];

export class Crowd {
  counts = { visits: 0, cuts: 0, inputs: 0, stale: 0, copies: 0 };
  /** Only a crash loses history, and so may get an input refused as stale. */
  mayBeStale = false;
  /** The visit in each seat. Every visit has a new account. */
  #seats;
  #departed = [];

  constructor(t, { size, urls, ca, login, random }) {
    Object.assign(this, { t, urls, ca, login, random });
    this.#seats = Array.from({ length: size });
  }

  /** Plays until `isOver()`. Every seat is then taken, and every input has its verdict. */
  async play(isOver) {
    const playSeat = async (_, seat) => {
      let visit = (this.#seats[seat] ??= await this.#arrive());
      while (!isOver()) {
        this.#step(visit);
        await sleep(2 * stepMs * this.random());
        if (this.random() >= chanceToLeave) continue;
        await this.#leave(visit);
        visit = this.#seats[seat] = await this.#arrive();
      }
      await this.#checkVerdicts(visit);
    };
    await Promise.all(this.#seats.map(playSeat));
  }

  /** Checks a world at rest, as `readWorld` gives it. Gives the entities of those who have left. */
  async check(world) {
    const departed = this.#departed.splice(0);
    for (const { account, entity, ledger } of [...departed, ...this.#seats]) {
      const { Account, Ledger } = world.entities.get(entity);
      assert.deepEqual({ [Account.id]: Ledger.notes }, { [account]: ledger });
    }
    for (const { account, entity, player } of this.#seats) {
      const expected = expectedCopy(world, entity);
      await eventually(() => assertCopy(actualCopy(player), expected, account));
      ++this.counts.copies;
    }
    return departed.map(({ entity }) => entity);
  }

  async #arrive() {
    const visit = { account: `visitor-${++this.counts.visits}`, sent: [], ledger: [] };
    visit.player = await join(this.t, this.urls, {
      token: () => this.login.tokenOf(visit.account),
      WebSocket: trusting(this.ca, (socket) => (visit.socket = socket)),
    });
    visit.entity = String(visit.player.self);
    return visit;
  }

  async #leave(visit) {
    await this.#checkVerdicts(visit);
    visit.player.close();
    this.#departed.push(visit);
  }

  #step({ player, sent, socket }) {
    const { random, counts } = this;
    // The playground accepts a note that ends in 0, and undoes and refuses one that ends in 3.
    const number = 10 * counts.inputs + (random() < 0.1 ? 3 : 0);
    const step = { x: 4 * random() - 2, y: 4 * random() - 2 };
    const stir = { seed: Math.floor(random() * 2 ** 32), changes: 2 };
    sent.push(
      { number, promise: player.send("Note", { number }) },
      { promise: player.send("Walk", { step }) },
      { promise: player.send("Stir", stir) },
    );
    counts.inputs += 3;
    if (random() >= chanceOfCut) return;
    socket.terminate();
    ++counts.cuts;
  }

  async #checkVerdicts({ sent, ledger }) {
    const inputs = sent.splice(0);
    let verdicts;
    Promise.all(inputs.map(({ promise }) => promise)).then((all) => (verdicts = all));
    await until(() => verdicts);
    for (const [index, { number }] of inputs.entries()) {
      const verdict = verdicts[index];
      if (this.mayBeStale && verdict.outcome === "refused" && /lost/.test(verdict.reason)) {
        ++this.counts.stale;
      } else if (number % 10 === 3) {
        assert.deepEqual(verdict, { outcome: "refused", reason: `no ${number}` });
      } else {
        const reply = number === undefined ? undefined : { count: ledger.push(number) };
        assert.deepEqual(verdict, { outcome: "accepted", reply });
      }
    }
  }
}
