// A TCP proxy on loopback, which gives a daemon one address through its restarts, and misbehaves
// on request.

import { once } from "node:events";
import { connect, createServer } from "node:net";

import { defer } from "./daemon.js";

/** `delayMs` is asked for each piece of data, in each direction. Pieces stay in order. */
export async function startProxy(t, daemon, { delayMs } = {}) {
  const sockets = new Set();
  const stalled = { up: false, down: false };
  const queues = new Set();

  function forward(from, to, direction) {
    const queue = { pieces: [], drain };
    function drain() {
      while (!stalled[direction] && queue.pieces[0]?.due) {
        const { data } = queue.pieces.shift();
        if (data) to.write(data);
        else to.end();
      }
    }
    function add(data) {
      const piece = { data, due: !delayMs };
      queue.pieces.push(piece);
      if (delayMs) setTimeout(() => ((piece.due = true), drain()), delayMs());
      else drain();
    }
    sockets.add(from.setNoDelay());
    queues.add(queue);
    from.on("data", add);
    from.on("error", () => {});
    from.on("close", () => (sockets.delete(from), add(null)));
    to.on("close", () => queues.delete(queue));
  }

  const server = createServer((client) => {
    if (!proxy.daemon) return client.destroy();
    const { port, hostname } = new URL(proxy.daemon.url);
    const upstream = connect(Number(port), hostname);
    forward(client, upstream, "up");
    forward(upstream, client, "down");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const proxy = {
    /** Set this to the next daemon after a restart. */
    daemon,
    url: `ws://127.0.0.1:${server.address().port}`,
    /** Ends every connection, and loses whatever was held. */
    cut: () => sockets.forEach((socket) => socket.destroy()),
    /** Holds what goes "up" to the daemon or "down" from it, or both. */
    stall(...directions) {
      for (const direction of directions.length > 0 ? directions : ["up", "down"]) {
        stalled[direction] = true;
      }
    },
    resume() {
      stalled.up = stalled.down = false;
      queues.forEach((queue) => queue.drain());
    },
  };
  defer(t, () => (server.close(), proxy.cut()));
  return proxy;
}
