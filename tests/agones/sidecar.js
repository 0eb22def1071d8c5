// A mock of the REST API that Agones's sidecar serves. It has the calls that the
// daemon may make. Any other request, or one that is malformed, fails the test.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { defer, until } from "../players/harness/index.js";

/** The sidecar's own errors have no gRPC code, so its gateway gives them all as UNKNOWN. */
const failure = (message) => [500, { code: 2, message, details: [] }];

export class Sidecar {
  name = "match-7xk2p-b4n9q";
  uid = randomUUID();
  state = "Scheduled";
  address = "127.0.0.1";
  ports = [{ name: "default", port: 7001 }];
  labels = { "agones.dev/fleet": "match" };
  annotations = {};
  counters = { players: { count: 0, capacity: 10 } };
  /** How often each call has succeeded. */
  calls = { gameserver: 0, ready: 0, health: 0, shutdown: 0, counter: 0 };
  /** The names of the calls that are to fail. With `down`, every connection is dropped. */
  failing = new Set();
  down = false;

  #allocations = 0;
  #change;
  #violations = [];

  static async start(t, fields = {}) {
    const sidecar = Object.assign(new Sidecar(), fields);
    const server = createServer((request, response) =>
      sidecar.#serve(request, response).catch(() => response.destroy()),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    sidecar.variables = { AGONES_SDK_HTTP_PORT: `${server.address().port}` };
    defer(t, () => {
      server.close().closeAllConnections();
      assert.deepEqual(sidecar.#violations, []);
    });
    return sidecar;
  }

  /** Does what a GameServerAllocation with this metadata does. */
  allocate({ labels, annotations } = {}) {
    const time = `2026-01-01T00:00:00.${++this.#allocations}Z`;
    Object.assign(this.labels, labels);
    Object.assign(this.annotations, annotations, { "agones.dev/last-allocated": time });
    this.state = "Allocated";
  }

  /** Waits for the daemon to poll so many more times, in which it would have acted if it were to. */
  polls(count) {
    const target = this.calls.gameserver + count;
    return until(() => this.calls.gameserver >= target);
  }

  async #serve(request, response) {
    if (this.down) return response.destroy();
    const body = await text(request);
    let answer;
    try {
      const [name, handle] = this.#route(request, body);
      answer = this.failing.has(name) ? failure("the mock is failing") : handle();
      if (answer[0] === 200) ++this.calls[name];
    } catch (error) {
      this.#violations.push(`${request.method} ${request.url} ${body}: ${error.message}`);
      answer = [400, { code: 3, message: error.message, details: [] }];
    }
    response.writeHead(answer[0], { "Content-Type": "application/json" });
    response.end(JSON.stringify(answer[1]));
  }

  #route({ method, url, headers }, body) {
    if (method === "GET" && url === "/gameserver") return ["gameserver", () => [200, this.#json()]];
    assert.equal(headers["content-type"], "application/json");
    const counter = /^\/v1beta1\/counters\/([^/]+)$/.exec(url)?.[1];
    if (method === "PATCH" && counter) {
      return ["counter", () => this.#updateCounter(counter, JSON.parse(body))];
    }
    assert.match(`${method} ${url}`, /^POST \/(ready|health|shutdown)$/);
    assert.deepEqual(JSON.parse(body), {});
    return [url.slice(1), () => this.#changeState(url)];
  }

  /** As in Agones, the state changes some time after the answer, and Ready undoes an allocation. */
  #changeState(url) {
    const state = { "/ready": "Ready", "/shutdown": "Shutdown" }[url];
    if (state) this.#change ??= { state, at: this.calls.gameserver + 2 };
    return [200, {}];
  }

  #updateCounter(name, { count, ...others }) {
    assert.deepEqual(others, {});
    assert.match(count, /^\d+$/);
    const counter = this.counters[name];
    if (!counter) return failure(`counter not found: ${name}`);
    if (Number(count) > counter.capacity) return failure("out of range");
    counter.count = Number(count);
    return [200, { name, count, capacity: `${counter.capacity}` }];
  }

  /** Fields have their protobuf names, unset ones are given too, and an int64 is a string. */
  #json() {
    if (this.#change?.at <= this.calls.gameserver) {
      this.state = this.#change.state;
      this.#change = undefined;
    }
    const counters = Object.entries(this.counters).map(([name, { count, capacity }]) => [
      name,
      { count: `${count}`, capacity: `${capacity}` },
    ]);
    return {
      object_meta: {
        name: this.name,
        namespace: "default",
        uid: this.uid,
        resource_version: "1",
        generation: "1",
        creation_timestamp: "1767225600",
        deletion_timestamp: "0",
        annotations: this.annotations,
        labels: this.labels,
      },
      spec: {
        health: {
          disabled: false,
          period_seconds: 5,
          failure_threshold: 3,
          initial_delay_seconds: 5,
        },
      },
      status: {
        state: this.state,
        address: this.address,
        addresses: [],
        ports: this.ports,
        players: null,
        counters: Object.fromEntries(counters),
        lists: {},
      },
    };
  }
}
