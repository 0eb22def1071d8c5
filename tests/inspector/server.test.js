// Tests the inspector's HTTP server without a browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { connect } from "node:net";
import { text } from "node:stream/consumers";

import { eventually, middle, pausedWorld, suite } from "./fixture.js";

function requestText(url, { line = "POST /api/Step", headers = {}, body = "{}" }) {
  const all = {
    Host: url.host,
    "Content-Type": "application/json",
    "Content-Length": body.length,
    ...headers,
  };
  const lines = Object.entries(all)
    .filter(([, value]) => value !== undefined)
    .map((pair) => pair.join(": "));
  return [`${line} HTTP/1.1`, ...lines, "", body].join("\r\n");
}

/** Sends a request, and returns all that the server sends before it closes the connection. */
function send(url, request) {
  const socket = connect(Number(url.port), url.hostname);
  socket.write(requestText(url, request));
  return text(socket);
}

const statusOf = async (url, request) => Number((await send(url, request)).split(" ")[1]);
const keyOf = ({ hash }) => /^#key=([0-9a-f]{32})$/.exec(hash)[1];
const tickOf = async (daemon) => Number((await daemon.ctl("status")).stamp.tick ?? 0);

const call = (url, method, request) =>
  fetch(`${url}api/${method}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: typeof request === "string" ? request : JSON.stringify(request),
  });

async function frameOf(url, request) {
  const frame = Buffer.from(await (await call(url, "Map", request)).arrayBuffer());
  const start = 4 + frame.readUInt32LE(0);
  const length = (frame.length - start) / 32;
  const counts = Array.from({ length }, (_, marker) =>
    frame.readUInt32LE(start + 32 * marker + 24),
  );
  return { header: JSON.parse(frame.subarray(4, start)), counts };
}

/**
 * Waits until the daemon has completed a call of this method, and returns how many it has
 * completed.
 */
const completedCalls = (daemon, method) =>
  eventually(async () => {
    const metrics = await (await fetch(`http://${daemon.metrics}/metrics`)).text();
    const count = new RegExp(
      `^orrery_rpc_duration_seconds_count.*\\b${method}".* ([1-9]\\d*)$`,
      "m",
    );
    assert.match(metrics, count);
    return Number(count.exec(metrics)[1]);
  });

async function serve(fixture, options) {
  const daemon = await fixture.daemon(...pausedWorld);
  return { daemon, ...(await fixture.inspector(daemon.target, options)) };
}

const query = { fields: ["Location.at.x", "Location.at.y"] };
const grid = { x: -150, y: -75, cell: 200, columns: 2, rows: 1 };

suite("the server", {
  async "listens on 127.0.0.1 alone, and fails if its port is taken"(fixture) {
    const { url, daemon } = await serve(fixture);
    const port = Number(url.port).toString(16).toUpperCase().padStart(4, "0");
    const listening = new RegExp(`(\\w+):${port} 0+:0000 0A`, "g");
    const found = [...(await readFile("/proc/net/tcp", "utf8")).matchAll(listening)];
    assert.deepEqual(
      found.map(([, address]) => address),
      ["0100007F"],
    );
    await assert.rejects(
      fixture.inspector(daemon.target, { port: url.port }),
      /ended with [1-9].*cannot listen on 127.0.0.1:\d+ \(--port\): Address already in use/,
    );
  },

  async "refuses other hosts, origins, methods and bodies, and changes nothing"(fixture) {
    const { url, daemon } = await serve(fixture);
    const refused = [
      [403, { line: "GET /", body: "", headers: { Host: `rebound.test:${url.port}` } }],
      [403, { headers: { Host: `localhost.rebound.test:${url.port}` } }],
      [403, { headers: { Host: undefined } }],
      [403, { headers: { Origin: "http://127.0.0.1" } }],
      [403, { headers: { Origin: "null" } }],
      [404, { line: "GET /api/Step" }],
      [404, { line: "GET /../CMakeLists.txt" }],
      [405, { line: "OPTIONS /api/Step" }],
      [415, { headers: { "Content-Type": "text/plain" } }],
      [411, { headers: { "Content-Length": undefined } }],
      [411, { headers: { "Transfer-Encoding": "chunked" } }],
      [411, { headers: { "Content-Encoding": "gzip" } }],
      [413, { headers: { "Content-Length": 2 * 2 ** 20 + 1 } }],
      [400, { body: "{" }],
      [400, { body: '{"tocks": 1}' }],
    ];
    for (const [status, request] of refused) {
      assert.equal(await statusOf(url, request), status, JSON.stringify(request));
    }
    assert.equal(await tickOf(daemon), 0);
    const host = `localhost:${url.port}`;
    assert.equal(await statusOf(url, { headers: { Host: host, Origin: `http://${host}` } }), 200);
    assert.equal(await tickOf(daemon), 1);
  },

  async "does not take a refused request's body for another request"(fixture) {
    const { url, daemon } = await serve(fixture);
    const inner = requestText(url, {});
    const headers = { Origin: "null", "Content-Length": inner.length };
    const socket = connect(Number(url.port), url.hostname).on("error", () => {});
    socket.write(requestText(url, { headers, body: "" }));
    await once(socket, "data");
    socket.write(inner);
    await new Promise((resolve) => socket.on("close", resolve));
    assert.equal(await tickOf(daemon), 0);
  },

  async "forwards only the calls that the page needs, with a bound on rows"(fixture) {
    const { url, daemon } = await serve(fixture);
    for (const method of ["Spawn", "Despawn", "Emit", "DefineType", "Snapshot", "ReloadPlugin"]) {
      assert.equal((await call(url, method, {})).status, 404, method);
    }
    await daemon.ctl("spawn", "Marked", "--count", "2000");
    const { tables, matched } = await (await call(url, "Query", {})).json();
    assert.deepEqual([tables[0].entities.length, matched], [1000, "2003"]);
    const stale = await call(url, "Update", { entities: [middle], options: { timeline: "1" } });
    assert.match(await stale.text(), /^ABORTED: /);
  },

  async "answers each view of values by itself, and refuses an invalid request"(fixture) {
    const { url } = await serve(fixture);
    const views = ["Nothing", "Mischief"].map((name) => ({ name, view: { resources: [name] } }));
    const [unknown, known] = (await (await call(url, "Values", { views })).json()).views;
    assert.match(unknown.error, /^INVALID_ARGUMENT: .*Nothing/);
    assert.deepEqual(known.rows[0].cells, { "Mischief.delay_ms": "0", "Mischief.fail": false });
    for (const invalid of [[{ view: { colour: 1 } }], Array(129).fill(views[1])]) {
      assert.equal((await call(url, "Values", { views: invalid })).status, 400);
    }
  },

  async "answers a map with one marker for each cell, and refuses an invalid request"(fixture) {
    const { url } = await serve(fixture);
    const { header, counts } = await frameOf(url, { query, grid });
    assert.deepEqual([header.x, header.y, header.placed], [[-100, 100], [-50, 50], 3]);
    assert.deepEqual(counts, [2, 1]);

    const invalid = [
      {},
      { query: {}, grid },
      { query, grid: { ...grid, cell: 0 } },
      { query, grid: { ...grid, columns: 1e9 } },
      `{"query":${"[".repeat(100_000)}`,
    ];
    for (const request of invalid) assert.equal((await call(url, "Map", request)).status, 400);
  },

  async "queries the daemon less often than pages ask for the map"(fixture) {
    const { url, daemon } = await serve(fixture);
    const asked = 48;
    await Promise.all(
      Array.from({ length: asked }, async () => (await call(url, "Map", { query, grid })).blob()),
    );
    const queries = await completedCalls(daemon, "Query");
    assert.ok(queries < asked, `${queries} queries`);
  },

  async "fetches a small region of a large world by Watch, and keeps the world's totals"(fixture) {
    const flags = ["--paused", "--plugin", "million", "--set", "million.entities=100000"];
    const daemon = await fixture.daemon(...flags);
    const { url } = await fixture.inspector(daemon.target);
    const fields = ["Transform.position.x", "Transform.position.z", "Health"];
    const corner = { query: { fields }, grid: { x: 0, y: 0, cell: 200, columns: 1, rows: 1 } };
    const { header, counts } = await frameOf(url, corner);
    const inside = ["Transform.position.x<200", "Transform.position.z<200"];
    assert.deepEqual(counts, [Number((await daemon.ctl("query", ...inside)).matched)]);
    assert.equal(header.placed, 100_000);
    assert.deepEqual(
      header.groups.map(({ entities }) => entities),
      [76_000, 24_000],
    );
    await completedCalls(daemon, "Watch");
  },

  async "with a token, requires a key that is new in each run"(fixture) {
    const options = { flags: ["--token-file", await fixture.file("some-0123456789abcdef")] };
    const { url, daemon } = await serve(fixture, options);
    const other = await fixture.inspector(daemon.target, options);
    for (const key of [undefined, keyOf(other.url), keyOf(url).slice(0, -1)]) {
      assert.equal(await statusOf(url, { headers: { "Inspector-Key": key } }), 401);
    }
    assert.equal(await tickOf(daemon), 0);
    assert.equal(await statusOf(url, { headers: { "Inspector-Key": keyOf(url) } }), 200);
  },

  async "with a client certificate, requires a key too"(fixture) {
    const [cert, key] = [await fixture.file(""), await fixture.file("")];
    const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test";
    const names = ["-addext", "subjectAltName=IP:127.0.0.1"];
    execFileSync("openssl", [...words.split(" "), ...names, "-out", cert, "-keyout", key], {
      stdio: "pipe",
    });
    const identity = ["--tls-cert", cert, "--tls-key", key];
    const daemon = await fixture.daemon(...pausedWorld, ...identity, "--tls-client-ca", cert);
    const { url } = await fixture.inspector(daemon.target, {
      flags: [...identity, "--tls-ca", cert],
    });
    assert.equal(await statusOf(url, {}), 401);
    assert.equal(await statusOf(url, { headers: { "Inspector-Key": keyOf(url) } }), 200);
  },

  async "stops with success while a request is stuck on a frozen daemon"(fixture) {
    const { url, daemon, stop } = await serve(fixture);
    assert.equal(await statusOf(url, {}), 200);
    process.kill(daemon.pid, "SIGSTOP");
    try {
      await eventually(async () => {
        for (const thread of await readdir(`/proc/${daemon.pid}/task`)) {
          assert.match(
            await readFile(`/proc/${daemon.pid}/task/${thread}/status`, "utf8"),
            /stopped/,
          );
        }
      });
      const stuck = send(url, { line: "POST /api/GetStatus" }).catch(() => "");
      assert.equal(await statusOf(url, { line: "GET /", body: "" }), 200);
      await stop();
      assert.equal(await stuck, "", "it waited for the call's deadline");
    } finally {
      process.kill(daemon.pid, "SIGCONT");
    }
  },
});
