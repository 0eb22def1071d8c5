// A plain gRPC client of one daemon. Unlike orreryctl, it follows no leader and retries nothing.

import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import { root } from "./daemon.js";
import { patienceMs } from "./waiting.js";

const files = ["cluster", "control", "exchange", "world", "worlds"].map(
  (name) => `orrery/v1/${name}.proto`,
);
const definitions = loadSync([...files, "grpc/health/v1/health.proto"], {
  includeDirs: [`${root}/proto`],
  longs: String,
  enums: String,
  defaults: true,
});
const methods = Object.fromEntries(
  Object.entries(definitions)
    .filter(([name]) => /^orrery.*Service$/.test(name))
    .flatMap(([, service]) => Object.entries(service)),
);
methods.Check = definitions["grpc.health.v1.Health"].Check;

export const methodNames = Object.keys(methods);

/** A `Struct` of strings and numbers. */
export function struct(fields) {
  const encode = ([name, value]) => [name, { [`${typeof value}Value`]: value }];
  return { fields: Object.fromEntries(Object.entries(fields).map(encode)) };
}

export class Api {
  #client;
  #metadata = new grpc.Metadata();

  /** `ca` is the PEM text that turns on TLS. */
  constructor(address, { ca, token } = {}) {
    const { createSsl, createInsecure } = grpc.credentials;
    this.#client = new grpc.Client(address, ca ? createSsl(Buffer.from(ca)) : createInsecure(), {
      "grpc.enable_http_proxy": 0,
      "grpc.use_local_subchannel_pool": 1,
      "grpc.initial_reconnect_backoff_ms": 20,
      "grpc.max_reconnect_backoff_ms": 100,
      // Node takes no IP address as a server's name.
      ...(ca && { "grpc.ssl_target_name_override": "localhost" }),
    });
    if (token) this.#metadata.set("authorization", `Bearer ${token}`);
  }

  /** An error has the code's name as `status`, and any trailer `orrery-leader` as `leader`. */
  call(method, request = {}, timeoutMs = patienceMs) {
    const options = { deadline: Date.now() + timeoutMs };
    return new Promise((resolve, reject) => {
      const done = (error, response) => (error ? reject(explained(error)) : resolve(response));
      this.#client.makeUnaryRequest(...codecOf(method), request, this.#metadata, options, done);
    });
  }

  /** Gives an object that collects the stream's `responses`, and its `error` once it has one. */
  stream(method, request) {
    const call = methods[method].requestStream
      ? this.#client.makeBidiStreamRequest(...codecOf(method), this.#metadata).end(request)
      : this.#client.makeServerStreamRequest(...codecOf(method), request, this.#metadata);
    const stream = { responses: [] };
    call.on("data", (response) => stream.responses.push(response));
    call.on("error", (error) => (stream.error = explained(error)));
    return stream;
  }

  close() {
    this.#client.close();
  }
}

function codecOf(method) {
  const { path, requestSerialize, responseDeserialize } = methods[method];
  return [path, requestSerialize, responseDeserialize];
}

function explained(error) {
  const [leader] = error.metadata.get("orrery-leader");
  return Object.assign(error, { status: grpc.status[error.code], leader });
}
