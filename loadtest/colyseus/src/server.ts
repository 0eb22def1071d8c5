// Serves one Colyseus room, in a process of its own so that its CPU time can be read.
// Usage: server.js ENTITIES NUMBER_TYPE, with a channel to its parent.

import { createServer } from "node:http";
import type { AddressInfo, Socket } from "node:net";

import { type Client, Room, Server } from "@colyseus/core";
import { Encoder, MapSchema, Schema, StateView, type, view } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

import type { ExpectedCopies, NumberType, Sample } from "./workload.js";
import { encoded, framesPerSecond } from "./workload.js";
import { World } from "./world.js";

const world = new World(Number(process.argv[2]));
const numberType = process.argv[3] as NumberType;
// One buffer holds the patches of all views. At this size it never has to grow.
Encoder.BUFFER_SIZE = 4 << 20;

class Body extends Schema {
  @type(numberType) x = 0;
  @type(numberType) y = 0;
  @type(numberType) z = 0;
}

class State extends Schema {
  @view() @type({ map: Body }) bodies = new MapSchema<Body>();
}

interface Player {
  entity: number;
  view: StateView;
  /** These hold 1 for each entity that is in the view, and for each that should be. */
  shown: Uint8Array;
  nearest: Uint8Array;
}

const bodies = Array.from({ length: world.entities }, () => new Body());
const players = new Map<string, Player>();
const sockets: Socket[] = [];
let gameCpuSeconds = 0;
let inputs = 0;
let paused = false;

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Does a frame's work that is not Colyseus's own, and lists what Colyseus must be told. */
function runGame(): { seen: Uint8Array; crossings: [Player, number][] } {
  const seen = new Uint8Array(world.entities);
  const crossings: [Player, number][] = [];
  world.advance(1 / framesPerSecond);
  for (const player of players.values()) {
    world.markNearest(player.entity, player.nearest);
    for (let entity = 0; entity < world.entities; entity++) {
      seen[entity] |= player.nearest[entity];
      if (player.nearest[entity] !== player.shown[entity]) crossings.push([player, entity]);
    }
    player.shown.set(player.nearest);
  }
  return { seen, crossings };
}

function coordinate(entity: number, axis: number): number {
  return encoded(world.positions[3 * entity + axis], numberType);
}

class WorldRoom extends Room<{ state: State }> {
  state = new State();
  patchRate = 1000 / framesPerSecond;

  onCreate(): void {
    bodies.forEach((body, entity) => this.state.bodies.set(String(entity), body));
    this.onMessage("move", (client: Client, [x, z]: [number, number]) => {
      const player = players.get(client.sessionId);
      if (!player || !(Math.abs(x) <= 8 && Math.abs(z) <= 8)) return;
      world.steer(player.entity, x, z);
      inputs++;
    });
  }

  onJoin(client: Client): void {
    client.view = new StateView();
    players.set(client.sessionId, {
      entity: players.size,
      view: client.view,
      shown: new Uint8Array(world.entities),
      nearest: new Uint8Array(world.entities),
    });
  }

  onBeforePatch(): void {
    if (paused) return;
    const start = cpuSeconds();
    const { seen, crossings } = runGame();
    gameCpuSeconds += cpuSeconds() - start;

    // Each view walks all that has changed, so write once a patch, and only what somebody sees.
    bodies.forEach((body, entity) => {
      if (!seen[entity]) return;
      body.x = coordinate(entity, 0);
      body.y = coordinate(entity, 1);
      body.z = coordinate(entity, 2);
    });
    for (const [player, entity] of crossings) {
      if (player.shown[entity]) player.view.add(bodies[entity]);
      else player.view.remove(bodies[entity]);
    }
  }
}

function sample(): Sample {
  const bytesSent = sockets.reduce((sum, socket) => sum + socket.bytesWritten, 0);
  return { cpuSeconds: cpuSeconds(), gameCpuSeconds, bytesSent, inputs };
}

function pause(): ExpectedCopies {
  paused = true;
  const copies: ExpectedCopies = {};
  for (const [session, { nearest }] of players) {
    copies[session] = {};
    nearest.forEach((near, entity) => {
      if (near) copies[session][entity] = [0, 1, 2].map((axis) => coordinate(entity, axis));
    });
  }
  return copies;
}

const http = createServer().on("connection", (socket: Socket) => sockets.push(socket));
const server = new Server({ transport: new WebSocketTransport({ server: http }), greet: false });
server.define("world", WorldRoom);
await server.listen(0, "127.0.0.1");

process.on("message", (request) => process.send?.(request === "pause" ? pause() : sample()));
process.on("disconnect", () => process.exit());
process.send?.((http.address() as AddressInfo).port);
