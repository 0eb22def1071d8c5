import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { ByteWriter } from "@orrery/client/protocol";

import { RawConnection, startPlayground, until } from "./harness/index.js";
import { hex, Interpreter, splitRecords, stepAfter } from "./harness/vectors.js";
import { vectorFlags, vectorsFile } from "./harness/vectors.js";

const { steps, others } = JSON.parse(await readFile(vectorsFile, "utf8"));

test("the client's codec agrees with each vector, and they cover each record", () => {
  const interpreter = new Interpreter();
  const kinds = new Set();
  for (const { client, server } of [...steps, others]) {
    for (const vector of client) assert.equal(hex(interpreter.encode(vector.meaning)), vector.hex);
    for (const vector of server) assert.deepEqual(interpreter.decode(vector.hex), vector.meaning);
    for (const { meaning } of [...client, ...server]) kinds.add(meaning.record);
  }
  const all = "Acknowledge Event Frame Heartbeat Hello Input OldInput Verdicts Welcome";
  assert.equal([...kinds].sort().join(" "), all);
});

test("the daemon sends each vector's bytes", async (t) => {
  const daemon = await startPlayground(t, vectorFlags);
  const connection = await RawConnection.open(t, daemon.url);
  const idsOf = ({ timeline, stream }) =>
    hex(new ByteWriter().u64(BigInt(timeline)).u64(BigInt(stream)).finish());
  const received = () => connection.messages.flatMap(splitRecords).filter((one) => one !== "0000");

  for (const { about, world, client, server } of steps) {
    for (const words of world) await daemon.ctl(...words);
    if (client.length > 0) connection.send(...client.map(({ hex }) => Buffer.from(hex, "hex")));
    await stepAfter(connection, daemon);
    await until(() => received().length >= server.length);
    // The timeline and the stream are random, and frames do not wait for verdicts.
    const expected = server.map(({ hex, meaning }) =>
      meaning.record === "Welcome" ? hex.replace(idsOf(meaning), idsOf(connection.welcome)) : hex,
    );
    assert.deepEqual(received().sort(), expected.sort(), about);
    connection.messages.length = 0;
  }
});
