// What the tests of the players' port share.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile, rename, writeFile } from "node:fs/promises";
import { get, request } from "node:http";
import { connect } from "node:net";
import { buffer, text } from "node:stream/consumers";

import { build, defer, run } from "./daemon.js";
import { RawConnection } from "./raw_connection.js";
import { until } from "./waiting.js";

/** So that a busy machine trips no deadline but the one under test. */
export const patient = {
  ORRERY_LIMITS_PLAYER_HANDSHAKE_SECONDS: "120",
  ORRERY_LIMITS_PLAYER_STALL_SECONDS: "120",
};

export const behindProxy = ["--players-behind-proxy", "--players-guests"];
export const from = (address) => ({ headers: { "X-Forwarded-For": address } });

export const portOf = (daemon) => Number(new URL(daemon.url).port);

/** The value of one series, or undefined if the daemon does not export it. */
export async function metric(daemon, series) {
  const [response] = await once(get(`http://${daemon.addresses.metrics}/metrics`), "response");
  const line = (await text(response)).split("\n").find((one) => one.startsWith(`${series} `));
  return line && Number(line.slice(series.length));
}

export const closes = (daemon, reason) =>
  metric(daemon, `orrery_player_closes_total{reason="${reason}"}`);

/** Joins, and gives a function that sends an input and expects the game to accept it. */
export async function bystander(t, url, hello, options) {
  const connection = await RawConnection.join(t, url, hello, options);
  let sequence = connection.welcome.lastSequence;
  return async (name = "Walk", fields = { step: { x: 0, y: 0 } }) => {
    connection.send(connection.input(++sequence, name, fields));
    assert.equal((await connection.verdict(sequence)).outcome, "accepted");
  };
}

export async function assertClosed(connection, code, reason = /^/) {
  const ending = await connection.closed();
  assert.equal(ending.code, code, ending.reason);
  assert.match(ending.reason, reason);
}

/** Says Hello, and gives the account, or else the close code and its reason as one text. */
export async function admission(t, url, hello, options) {
  const connection = await RawConnection.open(t, url, options);
  connection.hello(hello);
  await until(() => connection.welcome ?? connection.ending);
  const { welcome, ending } = connection;
  connection.cut();
  return welcome?.account ?? `${ending.code} ${ending.reason}`;
}

/** Opens a TCP connection and writes `bytes`. `answer` resolves to all that came, once it ends. */
export async function openTcp(t, daemon, bytes = "") {
  const socket = connect(portOf(daemon), "127.0.0.1");
  defer(t, () => socket.destroy());
  let received = "";
  socket.on("data", (data) => (received += data.toString("latin1"))).on("error", () => {});
  const answer = new Promise((resolve) => socket.on("close", () => resolve(received)));
  await once(socket, "connect");
  socket.write(bytes);
  return { socket, answer };
}

/** Sends the path as it is, where `fetch` would first remove its dots. */
export async function fetchRaw(daemon, path, options = {}) {
  const sent = request({ host: "127.0.0.1", port: portOf(daemon), path, ...options }).end();
  const [response] = await once(sent, "response");
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

/** Replaces a file at once, so that the daemon never reads half of it. */
export async function replaceFile(path, contents) {
  await writeFile(`${path}.new`, contents);
  await rename(`${path}.new`, path);
}

/** Makes a self-signed certificate for localhost and these IP addresses, and gives its texts. */
export async function makeCertificate(folder, hosts = ["127.0.0.1"]) {
  const [cert, key] = [`${folder}/made.crt`, `${folder}/made.key`];
  const words =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 " +
    `-subj /CN=orrery -addext subjectAltName=DNS:localhost,${hosts.map((host) => `IP:${host}`)}`;
  await run("openssl", [...words.split(" "), "-keyout", key, "-out", cert]);
  return { cert: await readFile(cert, "utf8"), key: await readFile(key, "utf8") };
}

/** Runs `orreryd --check`, which binds no port. */
export const check = (...flags) => run(`${build}/bin/orreryd`, ["--check", ...flags]);

export const assertRefusedAtStart = (flags, message) =>
  assert.rejects(check(...flags), (error) => (assert.match(error.stderr, message), true));
