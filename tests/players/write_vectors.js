// Records docs/protocol-vectors.json from the real daemon: `npm run vectors`. Read the diff, since
// a change to an existing vector breaks other people's clients.

import { writeFile } from "node:fs/promises";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { RawConnection, startPlayground } from "./harness/index.js";
import { keepsake } from "./harness/keepsake.js";
import { toJson } from "./harness/model.js";
import * as vectors from "./harness/vectors.js";

const about = [
  "One connection to the game in tests/players/playground, which is paused. In each step, orreryctl",
  "makes the changes in `world`, the client sends `client` as one message, one tick runs, and the",
  "server sends `server`, in any order. The timeline and the stream differ in each run.",
  "Each entry is one record. A frame builds on those before it, and its meaning",
  "lists all that each of its entities now has: nothing if it has left. The entity 0 holds the",
  "resources. 64-bit integers are strings, bytes are base64, and maps are objects.",
].join(" ");

const [player, other] = ["4294967296", "4294967297"];
const changed = {
  scalars: {
    ...keepsake.scalars,
    flag: false,
    i8: 127,
    i64: 2n ** 63n - 1n,
    u64: 0n,
    f32: 0.25,
    rounded: -3,
    entity: 0n,
    text: "\ufeffhéllo, world",
    mood: 1,
  },
  bag: { ...keepsake.bag, stacks: keepsake.bag.stacks.slice(1), held: null },
};

let sequence = 0;
const input = (type, value = {}) => ({
  record: "Input",
  sequence: ++sequence,
  type,
  tick: 2,
  value: toJson(value),
});
const walk = (x, y) => input("Walk", { step: { x, y } });
const hello = (guest, credential, stream, acknowledged) => ({
  record: "Hello",
  guest,
  credential,
  stream,
  acknowledged,
});

const script = [
  {
    about: "A new guest is welcomed",
    client: [hello(true, "a secret of 16 bytes or more", "0", 0)],
  },
  { about: "The first frame has the resources and the player" },
  { about: "A frame with no change follows one with a change" },
  { about: "Nothing is sent at rest" },
  { about: "Rounded floats change by a step", client: [walk(1.5, -0.25)] },
  {
    about: "The same step again",
    client: [{ record: "Acknowledge", acknowledged: 1 }, walk(1.5, -0.25)],
  },
  { about: "A field that stands still keeps its step", client: [walk(0, 0.3125)] },
  { about: "The kept step is used", client: [walk(1.5, 0)] },
  {
    about: "Each kind of field in an input, a reply and a frame",
    client: [input("Keep", keepsake)],
  },
  {
    about: "Integers wrap, and strings and containers are edited",
    client: [input("Keep", changed)],
  },
  {
    about: "Each outcome",
    client: [...[1, 3, 7].map((number) => input("Note", { number })), input("Shrug")],
  },
  {
    about: "An input from a timeline that is lost",
    client: [{ ...walk(1, 1), record: "OldInput", timeline: "5" }],
  },
  { about: "Events are emitted", client: [input("Say", { to: player, text: "hi" })] },
  { about: "The events are sent" },
  {
    about: "An entity enters, with a tag and relations",
    world: [
      ["spawn", "Position.at=10,0.01", "Flying", `Likes:${player}.amount=-3`, `Follows:${player}`],
    ],
  },
  {
    about: "It loses types and gains one, and its step starts from 0",
    world: [["set", other, "Position.at.x=11", "Beacon.colour=9", "--remove", "Flying,Follows"]],
  },
  {
    about: "A resource appears, and a large array is edited in two places",
    world: [["set", player, "Team.id=3", "Weather.clouds.5=1", "Weather.clouds.900=2"]],
  },
  {
    about: "An entity leaves, and its index is reused",
    world: [
      ["despawn", other],
      ["spawn", "Position.at=5,5"],
    ],
  },
  {
    about: "The player takes over another entity",
    client: [input("Become", { entity: "8589934593" })],
  },
  { about: "That takes effect" },
];

test("the vectors are written", async (t) => {
  const daemon = await startPlayground(t, vectors.vectorFlags);
  const connection = await RawConnection.open(t, daemon.url);
  const interpreter = new vectors.Interpreter();
  const encode = (meaning) => ({ hex: vectors.hex(interpreter.encode(meaning)), meaning });
  const decode = (hex) => ({ hex, meaning: interpreter.decode(hex) });
  const steps = [];
  for (const { about, world = [], client: meanings = [] } of script) {
    for (const words of world) await daemon.ctl(...words);
    const client = meanings.map(encode);
    if (client.length > 0) connection.send(...client.map(({ hex }) => Buffer.from(hex, "hex")));
    await vectors.stepAfter(connection, daemon);
    await setTimeout(300);
    const records = connection.messages.splice(0).flatMap(vectors.splitRecords);
    steps.push({
      about,
      world,
      client,
      server: records
        .filter((hex) => hex !== "0000")
        .sort()
        .map(decode),
    });
  }
  const others = {
    client: [encode(hello(false, "a.b.c", "1311768467463790320", 300))],
    server: [decode("0000")],
  };

  // Meanings go on one line each, or the arrays in them would take thousands.
  const lines = [];
  const text = JSON.stringify(
    { about, steps, others },
    (key, value) => {
      return ["meaning", "world"].includes(key)
        ? `@${lines.push(JSON.stringify(value)) - 1}`
        : value;
    },
    2,
  );
  const whole = text.replace(/"@(\d+)"/g, (_, index) => lines[index]);
  await writeFile(vectors.vectorsFile, `${whole.replaceAll("\ufeff", "\\ufeff")}\n`);
});
