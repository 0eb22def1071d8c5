import assert from "node:assert/strict";
import { X509Certificate, randomBytes } from "node:crypto";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { test } from "node:test";

import {
  RawConnection,
  eventually,
  run,
  scratchFolder,
  startPlayground,
  until,
} from "./harness/index.js";
import {
  admission,
  bystander,
  closes,
  fetchRaw,
  makeCertificate,
  metric,
  openTcp,
  patient,
  portOf,
  replaceFile,
} from "./harness/port.js";

async function assertOrigins(t, url, { allowed, refused }, options = {}) {
  for (const origin of allowed) await RawConnection.open(t, url, { ...options, origin });
  for (const origin of refused) {
    await assert.rejects(RawConnection.open(t, url, { ...options, origin }), /403/, origin);
  }
}

test("a request that is not for the protocol gets a status and a reason", async (t) => {
  const daemon = await startPlayground(t, [], patient);
  const play = await bystander(t, daemon.url);
  const upgrade = (version, protocols) =>
    "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
    `Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: ${version}\r\n` +
    `Sec-WebSocket-Protocol: ${protocols}\r\n\r\n`;
  for (const [request, answer] of [
    [upgrade(13, "orrery.v10"), /^HTTP\/1.1 400 .*subprotocol orrery.v1\n$/s],
    [upgrade(8, "chat, orrery.v1"), /^HTTP\/1.1 426 .*Sec-WebSocket-Version: 13/s],
    ["GET / HTTP/1.1\r\n\r\n", /^HTTP\/1.1 426 .*over WebSocket\n$/s],
    ["\x00\x01 nonsense\r\n\r\n", /^HTTP\/1.1 400 .*not an HTTP request\n$/s],
    ["POST / HTTP/1.1\r\nContent-Length: 99\r\n\r\n", /^HTTP\/1.1 400 .*no body\n$/s],
    [`GET / HTTP/1.1\r\nX: ${"x".repeat(40_000)}`, /^HTTP\/1.1 431 /],
  ]) {
    assert.match(await (await openTcp(t, daemon, request)).answer, answer);
  }
  assert.equal(await closes(daemon, "bad_request"), 6);
  assert.equal(await metric(daemon, "orrery_player_tls_expiry_timestamp_seconds"), undefined);
  await play();
});

test("on loopback, local and listed pages may connect, and a rebound name may not", async (t) => {
  const folder = await scratchFolder(t);
  await writeFile(`${folder}/index.html`, "private");
  const flags = ["--players-origins", "HTTPS://Play.Example:443/", "--players-page-dir", folder];
  const daemon = await startPlayground(t, flags, patient);
  await assertOrigins(t, daemon.url, {
    allowed: [
      "http://localhost:5173",
      "http://127.0.0.1",
      "http://[::1]:80",
      "https://play.example",
    ],
    refused: [
      "null",
      "http://play.example",
      "https://play.example:8443",
      "https://play.example.test",
      "http://127.0.0.1.example",
      "http://notlocalhost",
    ],
  });
  const host = `rebound.example:${portOf(daemon)}`;
  const rebound = { headers: { host } };
  await assertOrigins(
    t,
    daemon.url,
    { allowed: [], refused: [`http://${host}`, `https://${host}`] },
    rebound,
  );
  assert.equal((await fetchRaw(daemon, "/", rebound)).status, 403);
  assert.equal(await closes(daemon, "origin"), 9);
  await until(() => /not in --players-origins.*"null"/.test(daemon.log()));
});

test("behind a proxy, the page's own origin may connect only if the port serves it", async (t) => {
  const flags = ["--players-behind-proxy", "--players-guests"];
  const page = ["--players-page-dir", await scratchFolder(t)];
  const [serving, bare, open] = await Promise.all(
    [page, [], ["--players-origins", "*"]].map((more) =>
      startPlayground(t, [...flags, ...more], patient),
    ),
  );
  const proxied = { headers: { host: "game.example" } };
  const own = ["https://game.example"];
  const others = ["http://game.example", "https://other.example", "http://localhost"];
  await assertOrigins(t, serving.url, { allowed: own, refused: others }, proxied);
  await assertOrigins(t, bare.url, { allowed: [], refused: own }, proxied);
  await assertOrigins(t, open.url, { allowed: [...others, "null"], refused: [] }, proxied);
});

test("the port serves the page's files, and nothing else", async (t) => {
  const folder = await scratchFolder(t);
  const page = `${folder}/page`;
  const large = randomBytes(3_000_001);
  await Promise.all(
    [`${page}/a b`, `${page}/.git`, `${page}2`].map((path) => mkdir(path, { recursive: true })),
  );
  const files = {
    "page/index.html": "<p>home",
    "page/a b/index.html": "<p>inner",
    "page/game.JS": "",
    "page/game.wasm": large,
    "page/.env": "secret",
    "page/.git/config": "secret",
    "page2/secret": "secret",
  };
  for (const [name, contents] of Object.entries(files))
    await writeFile(`${folder}/${name}`, contents);
  const links = { inside: "index.html", out: "../page2/secret", up: "..", hidden: ".env" };
  for (const [name, target] of Object.entries(links)) await symlink(target, `${page}/${name}`);
  await run("mkfifo", [`${page}/pipe`]);
  const daemon = await startPlayground(t, ["--players-page-dir", page], patient);

  for (const [path, body, type] of [
    ["/?name=ada", "<p>home", "text/html; charset=utf-8"],
    ["/a%20b/", "<p>inner", "text/html; charset=utf-8"],
    ["/game.JS", "", "text/javascript; charset=utf-8"],
    ["/game.wasm", large, "application/wasm"],
    ["/inside", "<p>home", "application/octet-stream"],
  ]) {
    const { status, headers, body: got } = await fetchRaw(daemon, path);
    assert.deepEqual(
      [status, headers["content-type"], headers["x-content-type-options"]],
      [200, type, "nosniff"],
    );
    assert.ok(got.equals(Buffer.from(body)), path);
  }
  const unserved =
    "/missing /a%20b /pipe /.env /%2eenv /.git/config /hidden /out /up/page2/secret " +
    `/../page2/secret /%2e%2e%2fpage2/secret /${page}2/secret /index.html%00 /% /%zz`;
  for (const path of unserved.split(" "))
    assert.equal((await fetchRaw(daemon, path)).status, 404, path);
  assert.equal((await fetchRaw(daemon, "/", { method: "DELETE" })).status, 405);

  const ask = (method) => `${method} / HTTP/1.1\r\nHost: localhost\r\n`;
  const both = await openTcp(t, daemon, `${ask("HEAD")}\r\n${ask("GET")}Connection: close\r\n\r\n`);
  assert.match(await both.answer, /Length: 7\r\n.*\r\n\r\nHTTP\/1.1 200 .*\r\n\r\n<p>home$/s);
  const many = await openTcp(t, daemon, `${ask("GET")}\r\n`.repeat(101));
  assert.equal((await many.answer).match(/<p>home/g).length, 100);

  const cached = { headers: { "If-None-Match": (await fetchRaw(daemon, "/")).headers.etag } };
  assert.equal((await fetchRaw(daemon, "/", cached)).status, 304);
  await writeFile(`${page}/index.html`, "<p>a new home");
  assert.equal(String((await fetchRaw(daemon, "/", cached)).body), "<p>a new home");
});

test("over TLS, a new certificate is taken up and a bad one is not, as a player plays on", async (t) => {
  const folder = await scratchFolder(t);
  const pem = `${folder}/both.pem`;
  const [first, second] = [await makeCertificate(folder), await makeCertificate(folder)];
  await writeFile(pem, first.cert + first.key);
  const flags = ["--players-tls-cert", pem, "--players-tls-key", pem];
  const daemon = await startPlayground(t, flags, {
    ...patient,
    ORRERY_LIMITS_PLAYER_MESSAGE_BYTES: "64KiB",
  });
  const url = daemon.url.replace("ws:", "wss:");
  const play = await bystander(t, url, {}, { ca: first.cert });
  await play("Say", { to: 0n, text: "more than one record of TLS ".repeat(2000) });
  assert.match(await admission(t, url, {}, { ca: first.cert, maxVersion: "TLSv1.2" }), /^guest:/);
  assert.equal(
    await metric(daemon, "orrery_player_tls_expiry_timestamp_seconds"),
    Date.parse(new X509Certificate(first.cert).validTo) / 1000,
  );
  await assert.rejects(RawConnection.open(t, daemon.url));
  assert.equal(await closes(daemon, "tls"), 1);

  await replaceFile(pem, second.cert + first.key);
  await until(() => metric(daemon, "orrery_player_reload_failed"));
  await until(() => /keeping the players' certificates.*not the key of/.test(daemon.log()));
  await RawConnection.join(t, url, {}, { ca: first.cert });

  await replaceFile(pem, second.cert + second.key);
  await until(async () => (await metric(daemon, "orrery_player_reload_failed")) === 0);
  const player = await eventually(() => RawConnection.join(t, url, {}, { ca: second.cert }));
  await play();
  await daemon.stop();
  assert.equal((await player.closed()).code, 1001);
});
