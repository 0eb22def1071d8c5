import { ByteReader, ByteWriter, encodeText, ProtocolError } from "./bytes.js";

export const subprotocol = "orrery.v1";

export interface Hello {
  guest: boolean;
  /** The guest's secret, or the token. */
  credential: string;
  stream: bigint;
  acknowledged: number;
}

export interface InputRecord {
  sequence: number;
  type: number;
  tick: number;
  value: Uint8Array;
  /** Is given only if `tick` belongs to another timeline than the connection's. */
  timeline?: bigint;
}

export interface Welcome {
  kind: "welcome";
  timeline: bigint;
  stream: bigint;
  resumed: boolean;
  lastSequence: number;
  tickRate: number;
  ticksPerFrame: number;
  maxMessageBytes: number;
  inputsPerSecond: number;
  account: string;
  schema: string;
}

const outcomes = ["accepted", "refused", "failed", "unread"] as const;

export interface VerdictEntry {
  sequence: number;
  outcome: (typeof outcomes)[number];
  reason: string;
  reply: Uint8Array;
}

export interface Verdicts {
  kind: "verdicts";
  through: number;
  entries: VerdictEntry[];
}

export type ServerRecord =
  | { kind: "heartbeat" }
  | Welcome
  | { kind: "frame"; bits: Uint8Array }
  | Verdicts
  | { kind: "event"; type: number; tick: number; value: Uint8Array };

const record = (kind: number, body: ByteWriter): Uint8Array =>
  new ByteWriter().u8(kind).bytes(body.finish()).finish();

export function encodeHello({ guest, credential, stream, acknowledged }: Hello): Uint8Array {
  const body = new ByteWriter().u8(guest ? 0 : 1).bytes(encodeText(credential));
  return record(1, body.u64(stream).varint(acknowledged));
}

export function encodeInput({ sequence, type, tick, value, timeline }: InputRecord): Uint8Array {
  const body = new ByteWriter();
  if (timeline !== undefined) body.u64(timeline);
  body.varint(sequence).varint(type).varint(tick).raw(value);
  return record(timeline === undefined ? 2 : 3, body);
}

export const encodeAcknowledge = (sequence: number): Uint8Array =>
  record(4, new ByteWriter().varint(sequence));

/** Skips the kinds of record that a later server may add. */
export function decodeMessage(message: Uint8Array): ServerRecord[] {
  const records: ServerRecord[] = [];
  for (const reader = new ByteReader(message); reader.remaining > 0;) {
    const decode = decoders[reader.u8()];
    const body = new ByteReader(reader.bytes());
    if (decode) records.push(decode(body));
  }
  return records;
}

const decoders: ((body: ByteReader) => ServerRecord)[] = [
  () => ({ kind: "heartbeat" }),
  decodeWelcome,
  (body) => ({ kind: "frame", bits: body.take(body.remaining) }),
  decodeVerdicts,
  (body) => ({
    kind: "event",
    type: body.varint(),
    tick: body.varint(),
    value: body.take(body.remaining),
  }),
];

function decodeWelcome(body: ByteReader): Welcome {
  return {
    kind: "welcome",
    timeline: body.u64(),
    stream: body.u64(),
    resumed: body.u8() === 1,
    lastSequence: body.varint(),
    tickRate: body.f64(),
    ticksPerFrame: body.varint(),
    maxMessageBytes: body.varint(),
    inputsPerSecond: body.varint(),
    account: body.text(),
    schema: body.text(),
  };
}

function decodeVerdicts(body: ByteReader): Verdicts {
  const through = body.varint();
  const entries: VerdictEntry[] = [];
  while (body.remaining > 0) {
    const sequence = body.varint();
    const outcome = outcomes[body.u8() - 1];
    if (!outcome) throw new ProtocolError("a verdict has an unknown outcome");
    entries.push({ sequence, outcome, reason: body.text(), reply: body.bytes() });
  }
  return { kind: "verdicts", through, entries };
}
