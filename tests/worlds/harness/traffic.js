import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { struct } from "../../players/harness/api.js";
import { defer, until } from "../../players/harness/index.js";
import { assertNothingLost, tradersPerWorld } from "./traders.js";

/** Clients that have traders travel and pay, and repeat each request until it is acknowledged. */
export class Traffic {
  /** How many inputs of each type the worlds have accepted. */
  accepted = { Travel: 0, Pay: 0 };
  #game;
  #random;
  #clients;
  #stopping = false;
  #abandoned = false;
  #failure;
  #hold;

  constructor(game, random) {
    this.#game = game;
    this.#random = random;
    this.worlds = [...new Set(game.members.map(({ world }) => world))];
    const client = async (world, index) => {
      for (let count = 0; !this.#stopping; ++count) {
        await this.#hold;
        const inputs = Array.from({ length: 24 }, () => this.#input(world));
        await this.#send(world, { inputs, options: { requestId: `${index}/${count}` } });
      }
    };
    const all = [...this.worlds, ...this.worlds].map(client);
    this.#clients = Promise.all(all).catch((error) => (this.#failure = error));
    defer(game.t, () => (this.#stopping = this.#abandoned = true));
  }

  #below = (count) => Math.floor(this.#random() * count);
  #pick = (items) => items[this.#below(items.length)];
  #trader = () => `${this.#pick(this.worlds)}-${this.#below(tradersPerWorld)}`;

  /** The traders may be anywhere, so many inputs are refused, and many payments refunded. */
  #input(from) {
    const world = this.#pick(this.worlds.filter((other) => other !== from));
    const journey = { trader: this.#trader(), world };
    if (this.#below(3) === 0) return { type: "Travel", value: struct({ ...journey, returns: 0 }) };
    const payment = { ...journey, to: this.#trader(), gold: 1 + this.#below(20) };
    return { type: "Pay", value: struct(payment) };
  }

  async #send(world, request) {
    const members = this.#game.members.filter((member) => member.world === world);
    for (let attempt = 0; !this.#abandoned; ++attempt) {
      try {
        const { verdicts } = await members[attempt % members.length].call("Emit", request, 1000);
        for (const [index, { outcome, reason }] of verdicts.entries()) {
          if (outcome === "OUTCOME_ACCEPTED") ++this.accepted[request.inputs[index].type];
          else assert.match(reason, /that trader is not here|not enough gold/);
        }
        return;
      } catch (error) {
        if (!/UNAVAILABLE|DEADLINE_EXCEEDED|CANCELLED/.test(error.status)) throw error;
        if ((attempt + 1) % members.length === 0) await sleep(40);
      }
    }
  }

  /** Starts no request until `promise` settles, and gives its result. */
  holdUntil(promise) {
    this.#hold = Promise.allSettled([promise]);
    return promise;
  }

  /** Waits until each of these daemons has had some more messages accepted, and accepted some. */
  async flowsThrough(members) {
    const series = ["answered", "received"].map((what) => `messages_${what}_total`);
    const flows = async (member, name) => {
      const count = async () => (await member.metric(`${name}{outcome="accepted"}`)) ?? 0;
      const enough = (await count()) + 5;
      await until(async () => this.#failure || (await count()) >= enough);
    };
    await Promise.all(members.flatMap((member) => series.map((name) => flows(member, name))));
    if (this.#failure) throw this.#failure;
  }

  /** Ends the load, and checks what `leaders` gives: a daemon of each world. */
  async finish(leaders) {
    this.#stopping = true;
    await this.#clients;
    if (this.#failure) throw this.#failure;
    const { arrived, refused } = await assertNothingLost(leaders);
    assert.equal(arrived + refused, this.accepted.Travel, "each hand-off has exactly one verdict");
    this.#game.t.diagnostic(`${this.accepted.Travel} hand-offs and ${this.accepted.Pay} payments`);
  }
}

/**
 * Whether `member` holds a message for one of `worlds` that was sent before the time `before`. An age
 * is as of the last tick, so a slow answer makes the message seem younger, and it asks a few times.
 */
export async function holdsMessage(member, worlds, before) {
  const isOld = ({ name, oldestSeconds }) =>
    worlds.includes(name) && Date.now() - 1000 * oldestSeconds < before;
  for (let attempt = 0; attempt < 8; ++attempt) {
    if ((await member.list()).worlds.some(isOld)) return true;
  }
  return false;
}
