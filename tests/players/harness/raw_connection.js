// A connection that sends whatever a test tells it to, and keeps all that it receives.

import { randomUUID } from "node:crypto";
import { once } from "node:events";

import * as protocol from "@orrery/client/protocol";
import WebSocket from "ws";

import { defer } from "./daemon.js";
import { until } from "./waiting.js";

export class RawConnection {
  /** Every message so far, and the records in them. */
  messages = [];
  records = [];
  /** The frames so far, decoded. */
  frames = [];
  /** `{ code, reason }`, once the connection has ended. */
  ending;
  welcome;
  schema;
  #taken = new Set();
  #decoder;

  /** Rejects if the upgrade is refused. `options` are those of `ws`, such as `origin` or `ca`. */
  static async open(t, url, options = {}) {
    const connection = new RawConnection(new WebSocket(url, protocol.subprotocol, options));
    defer(t, () => connection.cut());
    await once(connection.socket, "open");
    return connection;
  }

  /** Opens a connection, and waits to be welcomed. */
  static async join(t, url, hello = {}, options = {}) {
    const connection = await RawConnection.open(t, url, options);
    connection.hello(hello);
    await connection.next("welcome");
    return connection;
  }

  constructor(socket) {
    this.socket = socket;
    socket.on("message", (message) => this.#receive(message));
    socket.on("close", (code, reason) => (this.ending = { code, reason: String(reason) }));
    // The close that follows says enough.
    socket.on("error", () => {});
  }

  /** Sends these records, or any other bytes, as one message. */
  send(...parts) {
    this.socket.send(Buffer.concat(parts.map((part) => Buffer.from(part))));
  }

  /** With neither a token nor a secret, it is a new guest. */
  hello({ token, secret = randomUUID(), stream = 0n, acknowledged = 0 } = {}) {
    const guest = token === undefined;
    this.send(protocol.encodeHello({ guest, credential: token ?? secret, stream, acknowledged }));
  }

  /** Makes the record of an input. `rest` may give its `tick`, `timeline`, `type` or raw `value`. */
  input(sequence, name, fields, rest = {}) {
    const { index, layout } = this.schema.input(name);
    const value = rest.value ?? protocol.pack(layout, fields, name);
    return protocol.encodeInput({ sequence, type: index, tick: 0, ...rest, value });
  }

  /** Waits for the first record of this kind that no earlier call has given. */
  async next(kind) {
    const find = () => this.records.find((one) => one.kind === kind && !this.#taken.has(one));
    await until(() => find() ?? this.ending);
    const record = find();
    if (!record) throw new Error(`no ${kind} came before ${JSON.stringify(this.ending)}`);
    this.#taken.add(record);
    return record;
  }

  /** Waits for the verdict on an input, and gives its entry. */
  async verdict(sequence) {
    const find = () => this.records.find((record) => record.through >= sequence);
    await until(() => find() ?? this.ending);
    if (!find()) throw new Error(`no verdict came before ${JSON.stringify(this.ending)}`);
    const entry = find().entries.find((one) => one.sequence === sequence);
    return entry ?? { sequence, outcome: "accepted", reason: "", reply: new Uint8Array() };
  }

  /** Waits for the end, and gives `{ code, reason }`. */
  closed() {
    return until(() => this.ending);
  }

  cut() {
    this.socket.terminate();
  }

  #receive(message) {
    this.messages.push(message);
    for (const record of protocol.decodeMessage(message)) {
      this.records.push(record);
      if (record.kind === "frame") this.frames.push(this.#decoder.decode(record.bits));
      if (record.kind !== "welcome") continue;
      this.welcome = record;
      this.schema = new protocol.Schema(record.schema);
      this.#decoder = new protocol.FrameDecoder(this.schema);
    }
  }
}
