// What requests for the page may cost, and what the page must not give away.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdir, readFile, symlink, truncate, writeFile } from "node:fs/promises";
import { Agent } from "node:http";
import { connect } from "node:net";
import { networkInterfaces } from "node:os";
import { describe, it } from "node:test";
import { setTimeout } from "node:timers/promises";

import {
  RawConnection,
  defer,
  eventually,
  scratchFolder,
  startPlayground,
  until,
} from "./harness/index.js";
import {
  assertRefusedAtStart,
  behindProxy,
  check,
  closes,
  fetchRaw,
  from,
  metric,
  openTcp,
  patient,
  portOf,
} from "./harness/port.js";

const ask = (path, fields = "") => `GET ${path} HTTP/1.1\r\nHost: localhost\r\n${fields}\r\n`;
const last = "Connection: close\r\n";

/** The page has an index, and a sparse file of 1 GiB at /large. */
async function startWithPage(t, flags = [], variables = {}) {
  const folder = await scratchFolder(t);
  await writeFile(`${folder}/index.html`, "home");
  await writeFile(`${folder}/large`, "");
  await truncate(`${folder}/large`, 1 << 30);
  return startPlayground(t, ["--players-page-dir", folder, ...flags], { ...patient, ...variables });
}

/** Asks for the large file, and reads no more than the start of the answer. */
async function stallDownload(t, daemon, requests) {
  const socket = connect(portOf(daemon), "127.0.0.1");
  defer(t, () => socket.destroy());
  socket.write(requests);
  await once(socket, "readable");
  assert.equal(String(socket.read(12)), "HTTP/1.1 200");
  return socket;
}

// A connection to loopback from this address does not count as a local one.
const ownAddress = Object.values(networkInterfaces())
  .flat()
  .find(({ family, internal }) => family === "IPv4" && !internal)?.address;

describe("the page", { concurrency: 4 }, () => {
  it("headers are limited in bytes and in fields, however the reads divide them", async (t) => {
    const daemon = await startWithPage(t);
    const answer = async (requests) => (await openTcp(t, daemon, requests)).answer;
    const field = (bytes) => `a: ${"x".repeat(bytes - 5)}\r\n`;
    // The daemon reads 2,048 bytes at a time, and each read ends one byte into a field.
    const aligned = last + field(2049 - ask("/", last).length) + field(2048).repeat(14);
    const ofSize = (bytes) => ask("/", aligned + field(bytes - ask("/", aligned).length));
    assert.match(await answer(ofSize(32768)), /^HTTP\/1.1 200 /);
    assert.match(await answer(ofSize(32769)), /^HTTP\/1.1 431 /);
    assert.match(await answer(ask("/", aligned + field(2048).repeat(20))), /^HTTP\/1.1 431 /);
    assert.match(await answer(ask("/", last + "a:\r\n".repeat(198))), /^HTTP\/1.1 200 /);
    assert.match(await answer(ask("/", last + "a:\r\n".repeat(199))), /^HTTP\/1.1 431 /);
    const each = ask("/", field(20_000)) + ask("/", last + field(20_000));
    assert.equal((await answer(each)).match(/HTTP\/1.1 200 /g).length, 2);
  });

  it("a file is not read on for a client that has gone", async (t) => {
    const daemon = await startWithPage(t);
    const bytesRead = async () =>
      Number(/rchar: (\d+)/.exec(await readFile(`/proc/${daemon.pid}/io`, "utf8"))[1]);
    const before = await bytesRead();
    (await stallDownload(t, daemon, ask("/large").repeat(20))).resetAndDestroy();
    await until(async () => (await metric(daemon, "orrery_player_connections")) === 0);
    const bytes = (await bytesRead()) - before;
    assert.ok(bytes < 16 << 20, `the daemon read ${bytes} bytes`);
  });

  it("behind a proxy, a request counts against its address until it is answered", async (t) => {
    const daemon = await startWithPage(t, behindProxy, { ORRERY_LIMITS_PLAYERS_PER_ADDRESS: "1" });
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    defer(t, () => agent.destroy());
    const status = async (address) =>
      (await fetchRaw(daemon, "/", { agent, ...from(address) })).status;
    // These share the proxy's connections, and are more than the address could open.
    for (let asked = 0; asked < 200; ++asked) assert.equal(await status("192.0.2.1"), 200);

    const download = ask("/large", "X-Forwarded-For: 192.0.2.1\r\n");
    const stalled = [];
    while (stalled.length < 7 + 32) stalled.push(await stallDownload(t, daemon, download));
    assert.equal(await status("192.0.2.2"), 200);
    assert.equal(await status("192.0.2.1"), 429);
    assert.equal(await status("unknown"), 400);
    stalled[0].resetAndDestroy();
    await until(async () => (await status("192.0.2.1")) === 200);
  });

  it("browsers at one address all load and play, twice", { skip: !ownAddress }, async (t) => {
    const daemon = await startWithPage(t);
    const local = { localAddress: ownAddress };
    const browse = async () => {
      const agent = new Agent({ keepAlive: true, maxSockets: 6 });
      defer(t, () => agent.destroy());
      const files = Array.from({ length: 6 }, () => fetchRaw(daemon, "/", { agent, ...local }));
      for (const { status } of await Promise.all(files)) assert.equal(status, 200);
      const player = await RawConnection.open(t, daemon.url, local);
      return () => (agent.destroy(), player.cut());
    };
    for (let round = 0; round < 2; ++round) {
      const leaves = await Promise.all(Array.from({ length: 64 }, browse));
      assert.equal(await metric(daemon, "orrery_player_connections"), 64 * 7);
      for (const leave of leaves) leave();
      await until(async () => (await metric(daemon, "orrery_player_connections")) === 0);
    }
    assert.equal(await closes(daemon, "try_later"), 0);
  });

  it("a later request on a connection has the whole time of a handshake", async (t) => {
    const daemon = await startWithPage(t, [], { ORRERY_LIMITS_PLAYER_HANDSHAKE_SECONDS: "2" });
    const second = ask("/", last);
    // A busy machine may stretch one of the waits past the deadline.
    await eventually(async () => {
      const { socket, answer } = await openTcp(t, daemon, ask("/"));
      for (const part of [second.slice(0, 5), second.slice(5)]) {
        await setTimeout(1300);
        socket.write(part);
      }
      assert.equal((await answer).match(/home/g).length, 2);
    });
    const { socket, answer } = await openTcp(t, daemon, `${ask("/")}GET / HTTP/1.1\r\nX: `);
    const drip = setInterval(() => socket.write("x"), 100);
    defer(t, () => clearInterval(drip));
    assert.doesNotMatch(await answer, /HTTP\/1.1 4/);
  });

  it("on loopback the page is served under a listed name, and * lists none", async (t) => {
    const origins = ["*", "https://play.example"].flatMap((one) => ["--players-origins", one]);
    const daemon = await startWithPage(t, origins);
    const statuses = [];
    for (const host of ["localhost:1", "Play.Example", "play.example:7470", "rebound.example"]) {
      statuses.push((await fetchRaw(daemon, "/", { headers: { host } })).status);
    }
    assert.deepEqual(statuses, [200, 200, 200, 403]);
  });

  it("a folder that holds one of the daemon's secrets stops the start", async (t) => {
    const folder = await scratchFolder(t);
    await mkdir(`${folder}/page/inner`, { recursive: true });
    await symlink("page", `${folder}/link`);
    await writeFile(`${folder}/page/inner/file`, "");
    await symlink("page/inner/file", `${folder}/outside`);
    const page = ["--players-page-dir", `${folder}/link/`];
    const flags = ["--players-listen", "127.0.0.1:0", ...page];
    for (const [flag, path, ...more] of [
      ["--config", "page/inner/file"],
      ["--players-jwt-secret-file", "outside"],
      ["--players-tls-key", "link/inner/file", "--players-tls-cert", "cert"],
      ["--tls-key", "page/inner/../inner/file", "--tls-cert", "cert"],
      ["--tokens-file", "page/inner/file"],
      ["--data-dir", "page/not/made/yet"],
      ["--data-dir", "page"],
    ]) {
      const message = new RegExp(`--players-page-dir .* download ${flag} `);
      await assertRefusedAtStart([...flags, flag, `${folder}/${path}`, ...more], message);
    }
    await assert.rejects(
      startPlayground(t, [...page, "--data-dir", `${folder}/page/a`]),
      /download/,
    );
    assert.match(await check(...flags, "--data-dir", `${folder}/page2`), /^ok/);
  });
});
