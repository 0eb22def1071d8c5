import type { Verdict } from "./game.js";
import { burst, costOf, Pacer } from "./pacer.js";
import { ByteWriter, ProtocolError } from "./protocol/bytes.js";
import { pack } from "./protocol/pack.js";
import { encodeAcknowledge, encodeInput } from "./protocol/records.js";
import type { VerdictEntry, Verdicts, Welcome } from "./protocol/records.js";
import type { NamedType, Schema } from "./protocol/schema.js";
import { unpack } from "./protocol/unpack.js";

const windowSize = 256;
/** The most that an `Acknowledge` and an `OldInput` add to a value. */
const headerBytes = 40;

/** The frame that the player saw when it made an input. */
export interface Basis {
  readonly timeline: bigint;
  readonly tick: number;
}

export class Input {
  /** Is undefined while the server cannot have the input. */
  sequence: number | undefined;
  verdict: Verdict | undefined;
  readonly settled: Promise<Verdict>;
  /** A copy of what the game gave, with its floats rounded as the server gets them. */
  readonly value: unknown;
  bytes: Uint8Array;
  /** What the pacer counts as in flight for it. */
  cost = 0;
  /** Whether it was made in a world that the player has left, so that it changes nothing here. */
  leftBehind = false;
  #resolve!: (verdict: Verdict) => void;

  constructor(
    public type: NamedType,
    value: unknown,
    public basis: Basis,
  ) {
    this.bytes = pack(type.layout, value, type.name);
    this.value = unpack(type.layout, this.bytes);
    this.settled = new Promise((resolve) => (this.#resolve = resolve));
  }

  settle(verdict: Verdict): void {
    this.verdict = verdict;
    this.#resolve(verdict);
  }
}

/** Numbers and sends inputs, and keeps each until its verdict, so that it applies once. */
export class Outbox {
  /** What the next `Hello` says. */
  stream = 0n;
  acknowledged = 0;

  #sent: Input[] = [];
  #waiting: Input[] = [];
  #lastSequence = 0;
  #acknowledgedToServer = 0;
  #maxBytes = 0;
  #closed = false;
  #link: { timeline: bigint; send: (message: Uint8Array) => void } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #pacer = new Pacer();

  get inputs(): Input[] {
    return [...this.#sent, ...this.#waiting];
  }

  add(input: Input): void {
    const reason = this.#obstacle(input);
    if (reason) return input.settle({ outcome: "unsent", reason });
    this.#waiting.push(input);
    this.#flush();
  }

  connect(welcome: Welcome, schema: Schema, send: (message: Uint8Array) => void): void {
    const { resumed, lastSequence, timeline } = welcome;
    if (!resumed) this.#abandonSent("the server no longer has this client's verdicts");
    const lost = this.#sent.filter(({ sequence }) => sequence! > lastSequence);
    this.#sent.length -= lost.length;
    for (const input of this.#sent) {
      input.cost = 0;
      input.type = schema.inputs.find(({ name }) => name === input.type.name) ?? input.type;
    }

    this.stream = welcome.stream;
    this.#lastSequence = lastSequence;
    this.acknowledged = resumed ? Math.min(this.acknowledged, lastSequence) : lastSequence;
    this.#acknowledgedToServer = this.acknowledged;
    this.#maxBytes = Math.min(welcome.maxMessageBytes, 256 * burst) - headerBytes;
    this.#pacer.restart(welcome.inputsPerSecond, performance.now());
    this.#link = { timeline, send };

    const unsent = [...lost, ...this.#waiting];
    this.#waiting = [];
    for (const input of unsent) this.#addAgain(input, schema);
  }

  disconnect(): void {
    this.#link = undefined;
    clearTimeout(this.#timer);
  }

  close(): void {
    this.disconnect();
    this.#closed = true;
    this.#abandonSent("the client closed before the verdict came");
    for (const input of this.#waiting.splice(0)) this.add(input);
  }

  settle({ through, entries }: Verdicts): void {
    const bySequence = new Map(entries.map((entry) => [entry.sequence, entry]));
    while (this.#sent[0] && this.#sent[0].sequence! <= through) {
      const input = this.#sent.shift()!;
      this.#pacer.land(input.cost, performance.now());
      input.settle(verdictOf(input.type, bySequence.get(input.sequence!)));
    }
    this.acknowledged = Math.max(this.acknowledged, through);
    this.#flush();
  }

  #obstacle({ type, bytes }: Input): string | undefined {
    if (this.#closed) return "the client is closed";
    if (bytes.length > this.#maxBytes) {
      return `${type.name} has ${bytes.length} bytes, and the server takes ${this.#maxBytes}`;
    }
    if (this.#sent.length + this.#waiting.length >= windowSize) {
      return `${windowSize} inputs are already waiting for their verdicts`;
    }
    return undefined;
  }

  #abandonSent(reason: string): void {
    for (const input of this.#sent.splice(0)) input.settle({ outcome: "unknown", reason });
  }

  #addAgain(input: Input, schema: Schema): void {
    input.sequence = undefined;
    try {
      input.type = schema.input(input.type.name);
      input.bytes = pack(input.type.layout, input.value, input.type.name);
    } catch (error) {
      const reason = `the game has changed: ${(error as TypeError).message}`;
      return input.settle({ outcome: "unsent", reason });
    }
    this.add(input);
  }

  #flush(): void {
    clearTimeout(this.#timer);
    while (this.#link && this.#waiting[0]) {
      const cost = costOf(this.#waiting[0].bytes.length + headerBytes);
      const wait = this.#pacer.wait(cost, performance.now());
      if (wait > 0) {
        if (wait < Infinity) this.#timer = setTimeout(() => this.#flush(), Math.ceil(wait));
        return;
      }
      const input = this.#waiting.shift()!;
      input.sequence = ++this.#lastSequence;
      input.cost = cost;
      this.#pacer.launch(cost);
      this.#sent.push(input);
      this.#link.send(this.#encode(input, this.#link.timeline));
    }
  }

  #encode({ sequence, type, basis, bytes }: Input, timeline: bigint): Uint8Array {
    const message = new ByteWriter();
    if (this.acknowledged > this.#acknowledgedToServer) {
      message.raw(encodeAcknowledge(this.acknowledged));
      this.#acknowledgedToServer = this.acknowledged;
    }
    const record = encodeInput({
      sequence: sequence!,
      type: type.index,
      tick: basis.tick,
      value: bytes,
      timeline: basis.timeline === timeline ? undefined : basis.timeline,
    });
    return message.raw(record).finish();
  }
}

function verdictOf({ reply }: NamedType, entry: VerdictEntry | undefined): Verdict {
  if (entry && entry.outcome !== "accepted") {
    return { outcome: entry.outcome, reason: entry.reason };
  }
  try {
    return { outcome: "accepted", reply: reply && unpack(reply, entry?.reply ?? new Uint8Array()) };
  } catch (error) {
    // The game gave no reply, or gave it before a reload changed its type.
    if (error instanceof ProtocolError) return { outcome: "accepted", reply: undefined };
    throw error;
  }
}
