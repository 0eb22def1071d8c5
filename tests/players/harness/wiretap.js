// Keeps all that reaches one player of the playground, and looks in it for what is hidden. The
// playground writes into each text who may see it.

import assert from "node:assert/strict";

import { decodeMessage, FrameDecoder, Schema } from "@orrery/client/protocol";
import WebSocket from "ws";

const owners = ["0", "1", "2", "3", "x"];
const hiddenNames = ["Account", "Backstage", "Cheat", "OwnedBy", "Stealth", "Velocity", "weakness"];

/** `Health.weakness` as an input would pack it, and as a frame would: in zigzag, less its top bit. */
const weakness = [0x5ec2e75ec2e7abcdn, 0x5ec2e75ec2e7abcdn << 1n].map((bits) =>
  Buffer.from(new BigUint64Array([bits]).buffer).subarray(0, 7),
);

/** What the player in this seat may never see, whichever of its two teams it is in. */
function secretsFrom(seat) {
  const others = owners.filter((owner) => owner !== String(seat));
  const teams = [0, 1, 2].filter((team) => team !== seat % 3);
  const marks = [
    ...others.flatMap((owner) => [`bag-of-${owner}`, `far-away-${owner}`]),
    ...teams.flatMap((team) => [`orders-of-${team}`, ...others.map((o) => `cloak-${team}-${o}`)]),
  ];
  const texts = [...marks.map((mark) => `${mark} only`), "vault-code", "thrown-text"];
  return [...texts, ...hiddenNames, ...weakness];
}

export class Wiretap {
  /** The messages of each connection. */
  connections = [];

  /** Give this to `connect`. */
  get WebSocket() {
    const { connections } = this;
    return class extends WebSocket {
      constructor(...parameters) {
        super(...parameters);
        const messages = [];
        connections.push(messages);
        this.on("message", (message) => messages.push(Buffer.from(message)));
      }
    };
  }

  /** Frames are not aligned to bytes, so this looks at every bit offset. */
  checkBits(seat) {
    const bytes = Buffer.concat(this.connections.flat());
    const shifts = Array.from({ length: 8 }, (_, shift) =>
      bytes.map((byte, index) => (byte | (bytes[index + 1] << 8)) >> shift),
    );
    const isOnWire = (secret) => shifts.some((shifted) => shifted.includes(secret));
    assert.ok(isOnWire(`bag-of-${seat} only`), "the search misses the player's own bag");
    assert.deepEqual(secretsFrom(seat).filter(isOnWire), [], `seat ${seat} got secrets`);
  }

  /** Checks each frame against who the player was at its tick, and gives the frames. */
  checkFrames(seat) {
    const frames = [];
    for (const messages of this.connections) {
      let decoder, own;
      for (const record of messages.flatMap(decodeMessage)) {
        if (record.kind === "welcome") decoder = new FrameDecoder(new Schema(record.schema));
        if (record.kind !== "frame") continue;
        const frame = decoder.decode(record.bits);
        frames.push(frame);
        own = frame.entities.get(frame.controlled) ?? own;
        for (const values of frame.entities.values()) checkValues(values, own, seat);
      }
    }
    return frames;
  }
}

function checkValues(values, own, seat) {
  const team = own.get("Team").id;
  const { Bag, Orders, Label, Plans, Position } = Object.fromEntries(values);
  if (Plans) assert.equal(team, 3);
  if (Orders) assert.equal(Orders.text, `orders-of-${team} only`);
  if (Bag) return assert.equal(Bag.note, `bag-of-${seat} only`);
  if (Label) assert.match(Label.text, new RegExp(`^(in plain sight|cloak-${team}-.) only$`));
  if (Position) {
    const [there, here] = [Position.at, own.get("Position").at];
    assert.ok(Math.hypot(there.x - here.x, there.y - here.y) < 30.05, "an entity is out of range");
  }
}
