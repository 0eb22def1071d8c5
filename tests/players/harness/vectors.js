// Turns records into the meanings that docs/protocol-vectors.json gives, and back.

import { once } from "node:events";

import * as protocol from "@orrery/client/protocol";

import { root } from "./daemon.js";
import { toJson } from "./model.js";

export const vectorsFile = `${root}/docs/protocol-vectors.json`;
export const vectorFlags = ["--paused", "--players-frame-rate", "60"];

export const hex = (bytes) => Buffer.from(bytes).toString("hex");

/** Gives the hex of each record, since the server may group them into messages in any way. */
export function splitRecords(message) {
  const records = [];
  for (const reader = new protocol.ByteReader(message); reader.remaining > 0;) {
    const start = message.length - reader.remaining;
    reader.u8();
    reader.bytes();
    records.push(hex(message.subarray(start, message.length - reader.remaining)));
  }
  return records;
}

/** Steps one tick, once the daemon has read all that was sent. */
export async function stepAfter(connection, daemon) {
  connection.socket.ping();
  await once(connection.socket, "pong");
  await daemon.ctl("step");
}

/** Follows one connection's records, in both directions. */
export class Interpreter {
  #schema;
  #decoder;
  #inputs = new Map();

  encode(meaning) {
    const { record, guest, credential, acknowledged, sequence, tick, type, timeline } = meaning;
    if (record === "Acknowledge") return protocol.encodeAcknowledge(acknowledged);
    if (record === "Hello") {
      return protocol.encodeHello({
        guest,
        credential,
        stream: BigInt(meaning.stream),
        acknowledged,
      });
    }
    const input = this.#schema.input(type);
    this.#inputs.set(sequence, input);
    const value = protocol.pack(input.layout, fieldsFromJson(input.layout, meaning.value), type);
    const old = record === "OldInput" ? { timeline: BigInt(timeline) } : {};
    return protocol.encodeInput({ sequence, type: input.index, tick, value, ...old });
  }

  decode(recordHex) {
    const [{ kind, ...body }] = protocol.decodeMessage(Buffer.from(recordHex, "hex"));
    const record = kind[0].toUpperCase() + kind.slice(1);
    return toJson({ record, ...this.#meaningOf(kind, body) });
  }

  #meaningOf(kind, body) {
    if (kind === "frame") return this.#decoder.decode(body.bits);
    if (kind === "welcome") {
      this.#schema = new protocol.Schema(body.schema);
      this.#decoder = new protocol.FrameDecoder(this.#schema);
    } else if (kind === "event") {
      const { name, layout } = this.#schema.events[body.type];
      return { ...body, type: name, value: protocol.unpack(layout, body.value) };
    } else if (kind === "verdicts") {
      const replyOf = ({ sequence, reply }) =>
        reply.length > 0 ? protocol.unpack(this.#inputs.get(sequence).reply, reply) : null;
      return { ...body, entries: body.entries.map((one) => ({ ...one, reply: replyOf(one) })) };
    }
    return body;
  }
}

function fieldsFromJson(layout, json) {
  const values = layout.flatten(json);
  return layout.assemble(layout.fields.map(({ type }, index) => fromJson(type, values[index])));
}

/** Covers the types in the playground's inputs, whose containers need only their maps converted. */
function fromJson(type, json) {
  if (type.enum) return fromJson(type.type, json);
  if (["i64", "u64", "entity"].includes(type)) return BigInt(json);
  if (type === "bytes") return Buffer.from(json, "base64");
  if (!type.map) return json;
  return new Map(Object.entries(json).map(([key, value]) => [key, fromJson(type.map, value)]));
}
