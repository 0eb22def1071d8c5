import assert from "node:assert/strict";
import { test } from "node:test";

import { encodeAcknowledge, pack } from "@orrery/client/protocol";

import { join, RawConnection, startPlayground, startProxy, until } from "./harness/index.js";
import { keepsake } from "./harness/keepsake.js";

const walk = { step: { x: 0, y: 0 } };
const withScalars = (changes) => ({ ...keepsake, scalars: { ...keepsake.scalars, ...changes } });
const withBag = (changes) => ({ ...keepsake, bag: { ...keepsake.bag, ...changes } });

/** A `Keep`, with the first occurrence of some bytes replaced. */
function spoiledKeep(raw, from, to) {
  const value = Buffer.from(pack(raw.schema.input("Keep").layout, keepsake, "Keep"));
  value.set(Buffer.from(to), value.indexOf(Buffer.from(from)));
  return raw.input(1, "Keep", null, { value });
}

const walks = (raw, count) =>
  Array.from({ length: count }, (_, i) => raw.input(i + 1, "Walk", walk));
const nan = new Uint8Array(new Float32Array([NaN, 0]).buffer);

const offences = {
  "an undeclared type": [
    4000,
    (raw) => raw.input(1, "Shrug", {}, { type: raw.schema.inputs.length }),
  ],
  "a short value": [4000, (raw) => raw.input(1, "Walk", null, { value: new Uint8Array(7) })],
  "a long value": [4000, (raw) => raw.input(1, "Walk", null, { value: new Uint8Array(9) })],
  "a NaN": [4000, (raw) => raw.input(1, "Walk", null, { value: nan })],
  "text that is not UTF-8": [4000, (raw) => spoiledKeep(raw, "héllo", [0xff])],
  "keys out of order": [4000, (raw) => spoiledKeep(raw, "__proto__", "😁")],
  "an enum's unnamed number": [4000, (raw) => spoiledKeep(raw, [3, 0x39, 0x30], [9])],
  "a gap in the numbers": [4000, (raw) => raw.input(2, "Walk", walk)],
  "an early Acknowledge": [4000, () => encodeAcknowledge(1)],
  "a record that is cut short": [4000, (raw) => raw.input(1, "Walk", walk).subarray(0, 5)],
  "an unknown record": [4000, () => [99, 0]],
  "a large message": [1009, () => new Uint8Array(5000)],
  "more than the window": [4006, (raw) => Buffer.concat(walks(raw, 257))],
};

test("a malformed input or a flood closes that client alone", async (t) => {
  const daemon = await startPlayground(t, [], { ORRERY_LIMITS_PLAYER_INPUTS_PER_SECOND: "1" });
  const bystander = await join(t, daemon.url);
  bystander.onStatus((status) => assert.equal(status, "closed"));
  await Promise.all(
    Object.entries(offences).map(async ([name, [code, make]]) => {
      const raw = await RawConnection.join(t, daemon.url);
      raw.send(make(raw));
      assert.equal((await raw.closed()).code, code, name);
    }),
  );

  const flooder = await RawConnection.join(t, daemon.url);
  const large = withScalars({ text: "x".repeat(3500) });
  for (let sequence = 1; sequence <= 100; sequence++) {
    flooder.send(flooder.input(sequence, "Keep", large));
  }
  assert.deepEqual(await flooder.closed(), {
    code: 4006,
    reason: "inputs came faster than 1 a second",
  });
  assert.deepEqual((await bystander.send("Note", { number: 1 })).reply, { count: 1 });
});

test("every kind of field goes to the game, and comes back in a reply and in frames", async (t) => {
  const player = await join(t, (await startPlayground(t)).url);
  assert.deepEqual(await player.send("Keep", keepsake), { outcome: "accepted", reply: keepsake });
  await until(() => player.get(player.self, "Scalars"));
  assert.deepEqual(player.get(player.self, "Scalars"), keepsake.scalars);
  assert.deepEqual(player.get(player.self, "Bag"), keepsake.bag);
});

test("a value that the server would close for throws, and names its field", async (t) => {
  const player = await join(t, (await startPlayground(t)).url);
  const [stack] = keepsake.bag.stacks;
  const twins = new Map(["\ud800", "\ud801"].map((key) => [key, 1n]));
  const mistakes = [
    [withScalars({ f64: NaN }), "Keep.scalars.f64 must be a finite f64, but is NaN"],
    [withScalars({ f32: 1e39 }), /f32 must be a finite f32/],
    [withScalars({ u8: 256 }), /u8 must be an integer from 0 to 255, but is 256/],
    [withScalars({ i32: 0.5 }), /i32 must be an integer/],
    [withScalars({ u64: -1n }), /u64 must be an integer/],
    [withScalars({ i64: 2 ** 60 }), /i64 must be an integer/],
    [withScalars({ flag: 1 }), /flag must be a boolean/],
    [withScalars({ text: undefined, txet: "" }), /text is missing, and Keep.scalars.txet is no/],
    [withScalars({ bytes: [1] }), /bytes must be a Uint8Array/],
    [withScalars({ mood: 2 }), /mood must be a value of Mood/],
    [withScalars({ status: 4n }), /status must be a value of Status/],
    [withBag({ stacks: [stack, { item: null }] }), /Keep.bag.stacks.1.item must be/],
    [withBag({ belt: [stack, stack, stack] }), /Keep.bag.belt must be an array of 2/],
    [withBag({ prices: {} }), /prices must be a Map/],
    [withBag({ prices: twins }), /two keys that are equal/],
    [{ ...keepsake, scalars: null }, /Keep.scalars must be an object/],
  ];
  for (const [value, message] of mistakes) {
    assert.throws(() => player.send("Keep", value), { name: "TypeError", message });
  }
  assert.throws(() => player.send("Cheat"), /does not accept the input Cheat; it accepts Walk, /);
  assert.deepEqual((await player.send("Note", { number: 1 })).reply, { count: 1 });
});

test("an input that is too large, or finds the window full, is unsent and says why", async (t) => {
  const player = await join(t, (await startPlayground(t)).url);
  const say = (length) => player.send("Say", { to: 0n, text: "x".repeat(length) });
  assert.equal((await say(4044)).outcome, "accepted");
  const reason = "Say has 4057 bytes, and the server takes 4056";
  assert.deepEqual(await say(4045), { outcome: "unsent", reason });

  const verdicts = Array.from({ length: 257 }, () => player.send("Walk", walk));
  assert.equal(player.pending, 256);
  assert.match((await verdicts.pop()).reason, /256 inputs are already waiting/);
  assert.ok((await Promise.all(verdicts)).every(({ outcome }) => outcome === "accepted"));
  assert.equal((await player.send("Shrug")).outcome, "unread");
});

test("the client paces itself, even when the network bunches its inputs up", async (t) => {
  const daemon = await startPlayground(t, [], { ORRERY_LIMITS_PLAYER_INPUTS_PER_SECOND: "1000" });
  const proxy = await startProxy(t, daemon);
  const player = await join(t, proxy.url);
  await daemon.ctl("spawn", "Position", "Velocity.per_tick=0.02,0");
  await daemon.ctl("set", "Backstage.moving=true");
  proxy.stall("up");
  const text = "x".repeat(4000);
  const verdicts = Array.from({ length: 64 }, () => player.send("Say", { to: 0n, text }));
  const stalledAt = player.tick;
  await until(() => player.tick > stalledAt + 30);
  proxy.resume();
  const outcomes = new Set((await Promise.all(verdicts)).map(({ outcome }) => outcome));
  assert.deepEqual([...outcomes], ["accepted"]);
});
