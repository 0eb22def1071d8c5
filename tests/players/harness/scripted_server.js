// Stands in for the network and the daemon, where a test must choose each frame and its moment.

import { ByteWriter } from "@orrery/client/protocol";

import { join } from "./player.js";

const x = [{ name: "x", type: "f64" }];
export const schema = {
  types: [{ name: "Position", kind: "component", fields: x }],
  inputs: [{ name: "Walk", fields: x }],
  events: [{ name: "Ping", fields: [] }],
};

const text = (string) => Buffer.from(string);
const float = (value) => new Uint8Array(new Float64Array([value]).buffer);
export const record = (kind, body) => new ByteWriter().u8(kind).bytes(body).finish();

function uintBits(value) {
  const digits = value === 0 ? [] : [...value.toString(2)].map(Number);
  return [...digits.map(() => 0), 1, ...digits.slice(1).reverse()];
}
const sintBits = (value) => uintBits(value < 0 ? -2 * value - 1 : 2 * value);
const entityBits = (index) => [...uintBits(index), ...uintBits(0)];
const floatBits = (value) =>
  [...float(value)].flatMap((byte) => Array.from({ length: 8 }, (_, bit) => (byte >> bit) & 1));

/** One connection. Each entity has a `Position`, and its id is also its slot. */
class ScriptedSocket extends EventTarget {
  sent = [];
  closedWith;
  #tick = 0;
  #applied = 0;
  #slots = new Set();

  send(message) {
    this.sent.push(Buffer.from(message));
  }

  close(code) {
    this.closedWith = code;
  }

  emit(type, members = {}) {
    this.dispatchEvent(Object.assign(new Event(type), members));
  }

  deliver(...records) {
    this.emit("message", { data: new Uint8Array(Buffer.concat(records)).buffer });
  }

  welcome({ resumed = true, last = 0, timeline = 1n, types = schema } = {}) {
    this.emit("open");
    const body = new ByteWriter()
      .u64(timeline)
      .u64(2n)
      .u8(Number(resumed))
      .varint(last)
      .raw(float(60));
    body
      .varint(3)
      .varint(4096)
      .varint(120)
      .bytes(text("ada"))
      .bytes(text(JSON.stringify(types)));
    this.deliver(record(1, body.finish()));
  }

  verdicts(through, ...refused) {
    const body = new ByteWriter().varint(through);
    for (const sequence of refused) body.varint(sequence).u8(2).bytes(text("no")).varint(0);
    this.deliver(record(3, body.finish()));
  }

  /** `positions` has an x for each entity that has changed, and null for each that has left. */
  frame(tick, positions = {}, { applied = this.#applied, complete = true, self = 1 } = {}) {
    const entries = Object.entries(positions).map(([slot, at]) => [Number(slot), at]);
    const left = entries.filter(([slot, at]) => at === null && this.#slots.delete(slot));
    const head = [tick - this.#tick, this.#tick === 0 ? 0 : 3, applied - this.#applied];
    const bits = [...head.flatMap(uintBits), 1, ...entityBits(self), ...uintBits(left.length)];
    bits.push(...left.flatMap(([slot]) => uintBits(slot)));
    let previous = -1;
    for (const [slot, at] of entries.filter(([, at]) => at !== null)) {
      bits.push(1, ...sintBits(slot - previous - 1));
      bits.push(
        ...(this.#slots.has(slot) ? [0] : [...entityBits(slot), 1, 1]),
        1,
        1,
        ...floatBits(at),
      );
      this.#slots.add((previous = slot));
    }
    bits.push(0, Number(complete));
    [this.#tick, this.#applied] = [tick, applied];

    const bytes = new Uint8Array(Math.ceil(bits.length / 8));
    bits.forEach((bit, index) => (bytes[index >> 3] |= bit << (index & 7)));
    this.deliver(record(2, bytes));
  }
}

export class ScriptedServer {
  sockets = [];
  #arrived;

  constructor() {
    const arrive = (socket) => (this.sockets.push(socket), this.#arrived?.(socket));
    this.WebSocket = class extends ScriptedSocket {
      constructor(url) {
        super();
        this.url = url;
        queueMicrotask(() => arrive(this));
      }
    };
  }

  get socket() {
    return this.sockets.at(-1);
  }

  nextSocket() {
    return new Promise((resolve) => (this.#arrived = resolve));
  }

  /** Connects a client, whose first frame is that of tick 3. */
  async join(t, positions, { url = "ws://127.0.0.1", ...options } = {}) {
    const quick = { backoff: { minMs: 1, maxMs: 1 }, silenceMs: 1e9, WebSocket: this.WebSocket };
    const joining = join(t, url, { ...quick, ...options });
    (await this.nextSocket()).welcome({ resumed: false });
    this.socket.frame(3, positions);
    return joining;
  }

  /** Ends the connection, and waits for the client's next one. */
  end(code = 1006, reason = "ended") {
    const next = this.nextSocket();
    this.socket.emit("close", { code, reason });
    return next;
  }
}
