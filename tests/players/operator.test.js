// orreryctl's token, sessions and kick, against the real daemon.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { test } from "node:test";

import {
  RawConnection,
  build,
  eventually,
  join,
  run,
  scratchFolder,
  startPlayground,
} from "./harness/index.js";
import { admission, assertRefusedAtStart } from "./harness/port.js";

const secret = "a secret of exactly thirty-two B";
const parties = ["--issuer", "login", "--audience", "game"];
const expectedParties = ["--players-jwt-issuer", "login", "--players-jwt-audience", "game"];
const pkcs8 = { type: "pkcs8", format: "pem" };

const rsaKeys = (modulusLength = 2048) => generateKeyPairSync("rsa", { modulusLength });
const ecKeys = (namedCurve = "P-256") => generateKeyPairSync("ec", { namedCurve });
const asOnWindows = (text) => `\uFEFF${text}\n`.replaceAll("\n", "\r\n");
const orreryctl = (...words) => run(`${build}/bin/orreryctl`, words);
const mint = async (...words) => (await orreryctl("token", ...parties, ...words)).trimEnd();
const partOf = (token, index) => JSON.parse(Buffer.from(token.split(".")[index], "base64url"));
const accountsOf = async (daemon, ...flags) =>
  ((await daemon.json("sessions", ...flags)).sessions ?? []).map(({ account }) => account);

async function fileOf(t, text) {
  const path = `${await scratchFolder(t)}/file`;
  await writeFile(path, text);
  return path;
}

/** Starts a daemon, whose `admit` connects an account. */
async function startWithLogins(t, flags = []) {
  const path = await fileOf(t, secret);
  const keys = ["--players-jwt-secret-file", path, ...expectedParties];
  const daemon = await startPlayground(t, [...keys, ...flags]);
  const admit = async (account) =>
    RawConnection.join(t, daemon.url, { token: await mint(account, "--secret-file", path) });
  return { ...daemon, admit };
}

test("a token of each algorithm gets in, however its key's file was saved", async (t) => {
  const pairs = { rsa: rsaKeys(), ec: ecKeys(), other: ecKeys() };
  const keys = Object.entries(pairs).map(([kid, { publicKey }]) => ({
    ...publicKey.export({ format: "jwk" }),
    kid,
  }));
  const jwks = await fileOf(t, JSON.stringify({ keys }));
  const daemon = await startWithLogins(t, ["--players-jwt-keys-file", jwks]);
  const rsa = (type) => pairs.rsa.privateKey.export({ type, format: "pem" });
  const ec = (type) => pairs.ec.privateKey.export({ type, format: "pem" });

  const cases = [
    ["HS256", "--secret-file", secret],
    ["HS256", "--secret-file", asOnWindows(` ${secret}\t`)],
    ["RS256", "--key-file", rsa("pkcs8"), "--key-id", "rsa"],
    ["RS256", "--key-file", asOnWindows(rsa("pkcs1"))],
    ["ES256", "--key-file", ec("pkcs8"), "--key-id", "ec"],
    ["ES256", "--key-file", asOnWindows(ec("sec1"))],
  ];
  for (const [index, [algorithm, flag, key, ...flags]] of cases.entries()) {
    const account = `Zoë "${index}"`;
    const token = await mint(account, flag, await fileOf(t, key), ...flags);
    assert.equal(partOf(token, 0).alg, algorithm);
    assert.equal((await join(t, daemon.url, { token })).account, account);
  }

  const token = await mint("ada", "--key-file", await fileOf(t, ec("pkcs8")), "--key-id", "other");
  await assert.rejects(join(t, daemon.url, { token }), { code: 4001 });
});

test("a token has the claims and the lifetime that were asked for", async (t) => {
  const key = ["--secret-file", await fileOf(t, secret)];
  const claims = ['team=a="b",c', "Team=", "EXP=soon"].flatMap((claim) => ["--claim", claim]);
  const { token } = JSON.parse(await mint("ada", ...key, ...claims, "--seconds", "90", "--json"));
  const { iat, exp, ...rest } = partOf(token, 1);
  assert.equal(exp - iat, 90);
  assert.deepEqual(rest, {
    ...{ sub: "ada", iss: "login", aud: "game" },
    ...{ team: 'a="b",c', Team: "", EXP: "soon" },
  });
  const usual = partOf(await mint("ada", ...key), 1);
  assert.equal(usual.exp - usual.iat, 3600);
});

test("token refuses a wrong key or claim, with the cause", async (t) => {
  const { publicKey, privateKey } = ecKeys();
  const encrypted = privateKey.export({ ...pkcs8, cipher: "aes-128-cbc", passphrase: "word" });
  const keyFile = async (text) => ["--key-file", await fileOf(t, text)];
  const secretFile = async (text) => ["--secret-file", await fileOf(t, text)];
  const sound = await secretFile(secret);
  const cases = [
    [[], /--secret-file or --key-file/],
    [[...sound, ...(await keyFile(privateKey.export(pkcs8)))], /do not go together/],
    [await secretFile(asOnWindows(secret.slice(1))), /at least 32 bytes/],
    [await secretFile(Buffer.from(secret, "utf16le")), /UTF-8/],
    [await secretFile(privateKey.export(pkcs8)), /with --key-file/],
    [await keyFile(secret), /not PEM/],
    [await keyFile(publicKey.export({ type: "spki", format: "pem" })), /a private key/],
    [await keyFile(encrypted), /no passphrase/],
    [await keyFile(rsaKeys(1024).privateKey.export(pkcs8)), /2048 bits/],
    [await keyFile(ecKeys("secp256k1").privateKey.export(pkcs8)), /P-256/],
    [[...sound, "--claim", "team"], /NAME=VALUE/],
    [[...sound, "--claim", "exp=1"], /--seconds/],
    [[...sound, "--claim", "jti=1"], /keeps from the game/],
    [[...sound, "--claim", "a=1", "--claim", "a=2"], /twice/],
  ];
  for (const [flags, stderr] of cases) {
    await assert.rejects(mint("ada", ...flags), { code: 2, stderr, stdout: "" });
  }
  await assert.rejects(orreryctl("token", "ada", ...sound), { code: 2, stderr: /--issuer/ });
});

test("token and the daemon take the same files for secrets", async (t) => {
  const flagsFor = (path) => ["--players-jwt-secret-file", path, ...expectedParties];
  for (const text of [
    secret.slice(1),
    `${secret}\0`,
    ecKeys().privateKey.export(pkcs8),
    JSON.stringify(ecKeys().publicKey.export({ format: "jwk" })),
  ]) {
    const path = await fileOf(t, text);
    await assert.rejects(mint("ada", "--secret-file", path), { code: 2 }, text);
    await assertRefusedAtStart(["--players-listen", "127.0.0.1:0", ...flagsFor(path)], /\/file:/);
  }
  const path = await fileOf(t, `\uFEFF\uFEFF \t${secret}\r\n`);
  const daemon = await startPlayground(t, flagsFor(path));
  const token = await mint("ada", "--secret-file", path);
  assert.equal(await admission(t, daemon.url, { token }), "ada");
});

test("sessions shows who is connected or away, a page at a time", async (t) => {
  const daemon = await startWithLogins(t, ["--players-grace-seconds", "600"]);
  assert.equal(await daemon.ctl("sessions"), "");
  // The mark would make a terminal show the rest of the line backwards.
  const reversing = "eve\u202E";
  (await daemon.admit("bob")).cut();
  await daemon.admit(reversing);
  const ada = await daemon.admit("ada");
  ada.send(ada.input(1, "Note", { number: 1 }), ada.input(2, "Note", { number: 2 }));
  await ada.verdict(2);
  const entity = (await daemon.ctl("query", "--ids", "Account.id=ada")).trim();

  const table = await eventually(async () => {
    const text = await daemon.ctl("sessions");
    assert.match(text, /^bob +\d+ +away +\d+ s +- +0$/m);
    return text;
  });
  assert.match(table, new RegExp(`^ada +${entity} +connected +\\d+ s +127\\.0\\.0\\.1 +2$`, "m"));
  assert.match(table, /^eve[ -~]+$/m);

  assert.deepEqual(await accountsOf(daemon), ["ada", "bob", reversing]);
  assert.deepEqual(await accountsOf(daemon, "--after", "ada", "--limit", "1"), ["bob"]);
  assert.equal((await daemon.json("sessions", "--after", "ada", "--limit", "1")).matched, "2");
});

test("kick tells that player why, and lets it come back", async (t) => {
  const daemon = await startWithLogins(t);
  const [ada, bob] = [await daemon.admit("ada"), await daemon.admit("bob")];
  const reason = "€".repeat(41);
  await assert.rejects(daemon.ctl("kick", "ada", "--reason", `${reason}!`), {
    code: 2,
    stderr: /124 bytes.*123/,
  });
  assert.match(await daemon.ctl("kick", "ada", "--reason", reason), /^kicked "ada" at tick \d+$/m);
  assert.deepEqual(await accountsOf(daemon), ["bob"]);
  assert.deepEqual(await ada.closed(), { code: 4004, reason });
  await assert.rejects(daemon.ctl("kick", "ada"), { code: 4, stderr: /"ada" has no session/ });
  await daemon.admit("ada");

  await daemon.ctl("pause");
  await daemon.ctl("kick", "bob");
  assert.deepEqual(await bob.closed(), { code: 4004, reason: "an operator has ended the session" });
});

test("a kick that was acknowledged survives a crash, and the game hears of it", async (t) => {
  const flags = ["--data-dir", await scratchFolder(t), "--players-grace-seconds", "600"];
  const before = await startWithLogins(t, flags);
  await before.admit("bob");
  await before.admit("ada");
  await before.ctl("snapshot");
  await before.ctl("kick", "ada");
  await before.kill();

  const after = await startWithLogins(t, flags);
  assert.deepEqual(await accountsOf(after), ["bob"]);
  await eventually(async () => assert.match(await after.ctl("get", "Backstage.log"), /kicked ada/));
});

test("players move the metrics that the dashboard shows", async (t) => {
  const daemon = await startWithLogins(t, ["--players-grace-seconds", "600"]);
  (await daemon.admit("bob")).cut();
  await daemon.admit("eve");
  await daemon.ctl("kick", "eve");
  const ada = await daemon.admit("ada");
  ada.send(ada.input(1, "Note", { number: 1 }), ada.input(2, "Note", { number: 3 }));

  const ones = [
    "orrery_player_connections",
    "orrery_players_connected",
    "orrery_players_away",
    'orrery_player_closes_total{reason="cut"}',
    'orrery_player_closes_total{reason="kicked"}',
    'orrery_player_inputs_total{outcome="accepted"}',
    'orrery_player_inputs_total{outcome="cancelled"}',
  ];
  const totals = ["frames", "updates", "sent_bytes", "received_bytes", "capture_seconds"];
  await eventually(async () => {
    const url = `http://${daemon.addresses.metrics}/metrics`;
    const lines = (await run("curl", ["--silent", "--noproxy", "*", url])).split("\n");
    const values = new Map(lines.map((line) => line.split(" ")));
    for (const name of ones) assert.equal(Number(values.get(name)), 1, name);
    for (const name of totals) assert.ok(values.get(`orrery_player_${name}_total`) > 0, name);
  });
});
