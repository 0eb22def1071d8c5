import assert from "node:assert/strict";
import { createHash, createPrivateKey, generateKeyPairSync, randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { test } from "node:test";

import { CompactSign, SignJWT, UnsecuredJWT } from "jose";

import { eventually, scratchFolder, startPlayground, until } from "./harness/index.js";
import {
  admission,
  assertRefusedAtStart,
  bystander,
  check,
  makeCertificate,
  metric,
  patient,
  replaceFile,
} from "./harness/port.js";

const secret = randomBytes(32).toString("hex");
const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 });
const newEcKey = (namedCurve = "P-256") => generateKeyPairSync("ec", { namedCurve });
const [ec, otherEc] = [newEcKey(), newEcKey()];
const pemOf = ({ publicKey }, type = "spki") => publicKey.export({ type, format: "pem" });
const jwkOf = ({ publicKey }, more) => ({ ...publicKey.export({ format: "jwk" }), ...more });
const jwks = (...keys) => JSON.stringify({ keys });

const names = ["--players-jwt-issuer", "login", "--players-jwt-audience", "game"];
const now = () => Math.floor(Date.now() / 1000);
const claimsWith = (more) => ({
  iss: "login",
  aud: "game",
  sub: "ada",
  exp: now() + 3600,
  ...more,
});
const sign = (header, key, more) =>
  new SignJWT(claimsWith(more)).setProtectedHeader(header).sign(key);
const hs256 = (more, key = secret) => sign({ alg: "HS256" }, Buffer.from(key), more);
const es256 = (pair, kid) => sign({ alg: "ES256", kid }, pair.privateKey);
const signBytes = (payload, header = {}) =>
  new CompactSign(Buffer.from(payload, "latin1"))
    .setProtectedHeader({ alg: "HS256", ...header })
    .sign(Buffer.from(secret));

/** Takes the texts of the `secret` and `keys` files. */
async function startWithKeys(t, files, flags = []) {
  const folder = await scratchFolder(t);
  for (const [name, text] of Object.entries(files)) await writeFile(`${folder}/${name}`, text);
  const paths = Object.keys(files).flatMap((name) => [
    `--players-jwt-${name}-file`,
    `${folder}/${name}`,
  ]);
  const daemon = await startPlayground(t, [...paths, ...names, ...flags], patient);
  const present = async (token) => admission(t, daemon.url, { token: await token });
  return { daemon, folder, present };
}

test("a token is admitted only if all of it is right, and is never logged", async (t) => {
  const files = { secret: `\uFEFF${secret}\r\n` };
  const { daemon, present } = await startWithKeys(t, files, ["--log-level", "debug"]);
  const play = await bystander(t, daemon.url, { token: await hs256({ sub: "bystander" }) });
  const good = await hs256();
  const [header, payload, signature] = good.split(".");
  const withText = (text) => JSON.stringify(claimsWith({ more: 0 })).replace('"more":0', text);
  const cases = [
    [`${good}\n`, /^ada$/],
    [hs256({ aud: ["shop", "game"], sub: "Zoë 🚀" }), /^Zoë 🚀$/],
    [hs256({ nbf: now() + 20 }), /^ada$/],
    [hs256({ exp: now() - 40 }), /^4002 the token has expired$/],
    [hs256({ exp: undefined }), /^4001 .* exp/],
    [signBytes(withText('"exp":"never"')), /^4001 .* exp/],
    [hs256({ nbf: now() + 3600 }), /^4001 .* nbf/],
    ...["other", undefined].map((iss) => [hs256({ iss }), /^4001 .* iss/]),
    ...["games", ["shop"], { a: "game" }, undefined].map((aud) => [hs256({ aud }), /^4001 .* aud/]),
    ...["", 7, "a\nb", "x".repeat(257), "guest:0", undefined].map((sub) => [
      hs256({ sub }),
      /^4001 .* sub/,
    ]),
    [hs256({}, `${secret}!`), /^4001 .* signature/],
    [`${header}.${(await hs256({ sub: "eve" })).split(".")[1]}.${signature}`, /^4001 .* signature/],
    [`${header}.${payload}.`, /^4001 .* signature/],
    [new UnsecuredJWT(claimsWith()).encode(), /^4001 .* alg/],
    [sign({ alg: "HS512" }, Buffer.from(secret)), /^4001 .* alg/],
    [es256(ec), /^4001 .* alg/],
    [signBytes(JSON.stringify(claimsWith()), { crit: ["b64"], b64: true }), /^4001 .* crit/],
    [signBytes(withText(`"deep":${"[".repeat(5000)}${"]".repeat(5000)}`)), /^4001 .* too deep/],
    [signBytes(withText(`"deep":${"[".repeat(15)}1${"]".repeat(15)}`)), /^ada$/],
    [signBytes(withText(`"deep":${"[".repeat(16)}${"]".repeat(16)}`)), /^4001 .* too deep/],
    [signBytes(JSON.stringify(claimsWith()), { a: Array(1000).fill({}) }), /^ada$/],
    [signBytes(JSON.stringify(claimsWith()), { a: Array(1100).fill({}) }), /^4001 .* header/],
    ...['"name":"\xFF"', '"name":"\\ud800"'].map((text) => [
      signBytes(withText(text)),
      /^4001 .* not a JWT/,
    ]),
    ...["", "a.b", `${good}.`, `${good}=`, signBytes("[]")].map((token) => [
      token,
      /^4001 .* not a JWT/,
    ]),
  ];
  for (const [token, outcome] of cases) assert.match(await present(token), outcome, await token);
  assert.match(await admission(t, `${daemon.url}/?token=${good}`), /^4001 .* no guests/);
  await play();
  await daemon.stop();
  assert.match(daemon.log(), /the token has expired/);
  for (const hidden of [header, signature, secret]) assert.ok(!daemon.log().includes(hidden));
});

test("the game gets a token's own claims", async (t) => {
  const { daemon, present } = await startWithKeys(t, { secret });
  const claims = {
    iat: 1,
    nbf: 1,
    jti: "a",
    name: 'Zoë "Z"',
    level: 3,
    roles: ["mod", { of: null }],
  };
  assert.equal(await present(hs256(claims)), "ada");
  assert.deepEqual((await daemon.json("get", "Backstage")).resources.Backstage.log, [
    "connect ada",
    "claim level 3",
    'claim name Zoë "Z"',
    'claim roles ["mod",{"of":null}]',
  ]);
});

test("a long reason is cut between characters to fit a close frame", async (t) => {
  const { present } = await startWithKeys(t, { secret });
  assert.equal(await present(hs256({ ban: "🚀".repeat(100) })), `4003 ${"🚀".repeat(30)}`);
});

test("PEM keys and certificates verify only their own algorithm", async (t) => {
  const { cert, key } = await makeCertificate(await scratchFolder(t));
  const keys = (pemOf(rsa, "pkcs1") + pemOf(ec) + cert).replaceAll("\n", "\r\n");
  const { present } = await startWithKeys(t, { keys });
  assert.equal(await present(sign({ alg: "RS256" }, rsa.privateKey)), "ada");
  assert.equal(await present(es256(ec, "any")), "ada");
  assert.equal(await present(es256({ privateKey: createPrivateKey(key) })), "ada");
  assert.match(await present(es256(otherEc)), /^4001 .* signature/);
  assert.match(
    await present(sign({ alg: "ES256", jwk: jwkOf(otherEc) }, otherEc.privateKey)),
    /^4001 .* signature/,
  );
  assert.match(await present(sign({ alg: "PS256" }, rsa.privateKey)), /^4001 .* alg/);
  assert.match(await present(hs256({}, keys)), /^4001 .* alg/);
});

test("a JWKS and a secret reload, and a bad file leaves the old keys in use", async (t) => {
  const keys = jwks(
    jwkOf(rsa, { kid: "r", alg: "RS256", key_ops: ["verify"] }),
    jwkOf(ec, { kid: "old", use: "sig" }),
    jwkOf(otherEc, { kid: "new", use: "enc" }),
    jwkOf(generateKeyPairSync("ed25519")),
  );
  const { daemon, folder, present } = await startWithKeys(t, { keys, secret });
  const play = await bystander(t, daemon.url, { token: await hs256({ sub: "bystander" }) });
  assert.equal(await present(sign({ alg: "RS256", kid: "r" }, rsa.privateKey)), "ada");
  assert.equal(await present(es256(ec)), "ada");
  assert.match(await present(es256(ec, "r")), /^4001 .* kid/);
  assert.match(await present(es256(otherEc, "new")), /^4001 .* kid/);

  const newSecret = randomBytes(32).toString("hex");
  await replaceFile(`${folder}/keys`, keys.slice(0, -9));
  await replaceFile(`${folder}/secret`, newSecret);
  await eventually(async () => assert.equal(await present(hs256({}, newSecret)), "ada"));
  assert.match(await present(hs256()), /^4001 .* signature/);
  await until(() => metric(daemon, "orrery_player_reload_failed"));
  await until(() => /keeping the players' keys.*valid JSON/.test(daemon.log()));
  assert.equal(await present(es256(ec, "old")), "ada");

  await replaceFile(`${folder}/keys`, JSON.stringify(jwkOf(otherEc, { kid: "new" })));
  await until(async () => (await metric(daemon, "orrery_player_reload_failed")) === 0);
  assert.equal(await present(es256(otherEc, "new")), "ada");
  assert.match(await present(es256(ec, "old")), /^4001 .* kid/);
  await play();
});

test("a guest's account follows from its secret", async (t) => {
  const [local, mixed] = await Promise.all([
    startPlayground(t, [], patient),
    startWithKeys(t, { secret }, ["--players-guests"]),
  ]);
  const guest = { secret: "sixteen letters!" };
  const account = `guest:${createHash("sha256").update(guest.secret).digest("hex").slice(0, 24)}`;
  assert.equal(await admission(t, local.url, guest), account);
  assert.equal(await admission(t, mixed.daemon.url, guest), account);
  for (const length of [15, 257]) {
    assert.match(
      await admission(t, local.url, { secret: "x".repeat(length) }),
      /^400[01] .*16 to 256/,
    );
  }
  assert.match(await admission(t, local.url, { token: await hs256() }), /^4001 .* only guests/);
});

test("a key that is weak, private or in the wrong place stops the start", async (t) => {
  const folder = await scratchFolder(t);
  const weak = generateKeyPairSync("rsa", { modulusLength: 1024 });
  const cases = [
    ["secret", `${"x".repeat(31)}\n`, /at least 32 bytes/],
    ["secret", pemOf(ec), /belongs in --players-jwt-keys-file/],
    ["keys", pemOf(ec) + pemOf(weak), /:5: .*2048 bits/],
    ["keys", pemOf(newEcKey("P-384")), /P-256/],
    ["keys", ec.privateKey.export({ type: "pkcs8", format: "pem" }), /private key/],
    ["keys", jwks(ec.privateKey.export({ format: "jwk" })), /key 1: .*private key/],
    ["keys", jwks(jwkOf(rsa, { e: "AQ" })), /key 1: .*damaged/],
    ["keys", jwks(jwkOf(ec), jwkOf(ec, { y: jwkOf(otherEc).y })), /key 2: .*damaged/],
    ["keys", jwks(7, null, { kty: "oct", k: "AQ" }), /no key for verifying/],
    ["keys", pemOf(ec).repeat(33), /at most 32 keys/],
  ];
  for (const [kind, text, message] of cases) {
    await writeFile(`${folder}/file`, text);
    const flags = [
      "--players-listen",
      "127.0.0.1:0",
      `--players-jwt-${kind}-file`,
      `${folder}/file`,
    ];
    await assertRefusedAtStart([...flags, ...names], message);
  }
});

test("settings that are unsafe, or admit nobody, stop the start", async () => {
  const local = "--players-listen 127.0.0.1:7470";
  for (const [flags, message] of [
    [
      "--players-listen *:7470 --players-guests --insecure",
      /--players-tls-cert.*--players-behind-proxy/,
    ],
    [`${local} --players-behind-proxy`, /admit nobody.*--players-guests/],
    [`${local} --players-guests=false`, /admit nobody/],
    [`${local} --players-tls-cert a.pem`, /go together/],
    [`${local} --players-jwt-keys-file a --players-jwt-issuer b`, /--players-jwt-audience/],
    [`${local} --players-origins play.example`, /"play.example" is not an origin/],
    [`${local} --players-origins https://play.example/game`, /is not an origin/],
    [`${local} --players-page-dir /dev/null`, /--players-page-dir.*not a folder/],
    [`${local} --listen 127.0.0.1:7470`, /--listen and --players-listen are both/],
  ]) {
    await assertRefusedAtStart(flags.split(" "), message);
  }
});

test("a config file opens the port to the internet, with paths from its own folder", async (t) => {
  const folder = await scratchFolder(t);
  await makeCertificate(folder);
  await writeFile(`${folder}/jwks.json`, jwks(jwkOf(ec)));
  await writeFile(
    `${folder}/orrery.toml`,
    `players_listen = "*:7470"
     players_tls_cert = "made.crt"
     players_tls_key = "made.key"
     players_jwt_keys_file = "jwks.json"
     players_jwt_issuer = "https://login.example.com"
     players_jwt_audience = "my-game"
     players_origins = ["https://a.example", "https://b.example"]`,
  );
  const config = ["--config", `${folder}/orrery.toml`];
  assert.ok((await check(...config)).includes(`players_jwt_keys_file ${folder}/jwks.json\n`));
  await assertRefusedAtStart([...config, "--players-jwt-keys-file", "off"], /admit nobody/);
});
