import { setTimeout as sleep } from "node:timers/promises";

import { struct } from "../../players/harness/api.js";
import { defer, until } from "../../players/harness/index.js";
import { query } from "./writes.js";

/** Gives each account's gold, by its id. */
export async function balancesAt(member) {
  const [{ entities, columns }] = (await query(member, { fields: ["Account.gold"] })).tables;
  return Object.fromEntries(entities.map((id, row) => [id, Number(columns[0].ints[row])]));
}

/** Sends it once, and gives the `stamp` and the `verdict`. */
export async function sendTransfer(member, { id, from, to, gold }, timeoutMs) {
  const inputs = [{ type: "Transfer", sender: from, value: struct({ to, gold }) }];
  const request = { inputs, options: { requestId: id } };
  const { stamp, verdicts } = await member.call("Emit", request, timeoutMs);
  return { stamp, verdict: `${verdicts[0].outcome} ${verdicts[0].reason}`.trim() };
}

/**
 * Clients that pay each other, and repeat each transfer until it is acknowledged. Each client sends
 * every transfer to its own member first, whoever leads, so that a deposed leader gets its chance.
 */
export class Transfers {
  /** As `checkHistory` takes it. */
  history = [];
  #members;
  #clients;
  #stopping = false;
  #abandoned = false;
  #failure;

  constructor(t, members, accounts, random) {
    this.#members = members;
    const pick = () => accounts[Math.floor(random() * accounts.length)];
    const client = async (own, index) => {
      for (let count = 0; !this.#stopping; ++count) {
        const gold = 1 + Math.floor(random() * 100);
        await this.#send({ id: `${index}/${count}`, from: pick(), to: pick(), gold }, own);
        await sleep(random() * 40);
      }
    };
    const all = [...members, ...members].map(client);
    this.#clients = Promise.all(all).catch((error) => (this.#failure = error));
    defer(t, () => (this.#stopping = this.#abandoned = true));
  }

  async #send(transfer, own) {
    const began = performance.now();
    let repeated = false;
    for (let member = own, attempts = 1; !this.#abandoned; ++attempts) {
      try {
        const answer = await sendTransfer(member, transfer, 700);
        const ended = performance.now();
        this.history.push({ ...transfer, ...answer, member: member.name, repeated, began, ended });
        return;
      } catch (error) {
        if (!/UNAVAILABLE|DEADLINE_EXCEEDED|CANCELLED/.test(error.status)) throw error;
        repeated ||= error.leader === undefined;
        const named = this.#members.find(({ address }) => address === error.leader);
        member = named ?? this.#members[(this.#members.indexOf(member) + 1) % this.#members.length];
        if (!named || attempts > 1) await sleep(40);
      }
    }
  }

  /** Waits until these members have acknowledged some transfers that begin from now on. */
  async progress(members = this.#members) {
    const [now, names] = [performance.now(), members.map(({ name }) => name)];
    const counts = ({ began, member }) => began > now && names.includes(member);
    await until(() => this.#failure || this.history.filter(counts).length >= 12);
    if (this.#failure) throw this.#failure;
  }

  /** Waits for the transfers that are under way, so that the history is whole. */
  async finish() {
    this.#stopping = true;
    await this.#clients;
    if (this.#failure) throw this.#failure;
  }
}
