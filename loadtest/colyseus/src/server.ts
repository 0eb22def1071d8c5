// Serves one Colyseus room, in a process of its own so that its CPU time can be read.
// Usage: server.js ENTITIES NUMBER_TYPE, with a channel to its parent.

import { createServer } from "node:http";
import type { AddressInfo, Socket } from "node:net";

import { type Client, Room, Server } from "@colyseus/core";
import { Encoder, MapSchema, Schema, StateView, type, view } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

import { NearestSearch } from "./nearest.js";
import type { ExpectedCopies, NumberType, Sample } from "./workload.js";
import { encoded, framesPerSecond, held } from "./workload.js";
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
  /** The entities in the view, as a list and as a 1 for each. */
  nearest: Uint32Array;
  shown: Uint8Array;
}

const bodies = Array.from({ length: world.entities }, () => new Body());
const search = new NearestSearch(world.positions);
const found = new Uint32Array(held);
/** By entity, the number of the last search that found it. */
const stamps = new Float64Array(world.entities);
let stamp = 0;
const players = new Map<string, Player>();
const sockets: Socket[] = [];
let gameCpuSeconds = 0;
let inputs = 0;
let paused = false;

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Lists the entities that enter the player's view or leave it. */
function updateNearest(player: Player, crossings: [Player, number][]): void {
  const { nearest, shown } = player;
  search.find(player.entity, found);
  stamp++;
  for (let i = 0; i < held; i++) {
    const entity = found[i];
    stamps[entity] = stamp;
    if (shown[entity]) continue;
    shown[entity] = 1;
    crossings.push([player, entity]);
  }
  for (let i = 0; i < held; i++) {
    const entity = nearest[i];
    if (stamps[entity] === stamp || !shown[entity]) continue;
    shown[entity] = 0;
    crossings.push([player, entity]);
  }
  nearest.set(found);
}

/** Does a frame's work that is not Colyseus's own, and lists what Colyseus must be told. */
function runGame(): [Player, number][] {
  const crossings: [Player, number][] = [];
  world.advance(1 / framesPerSecond);
  for (const player of players.values()) updateNearest(player, crossings);
  return crossings;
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
      nearest: new Uint32Array(held),
    });
  }

  onBeforePatch(): void {
    if (paused) return;
    const start = cpuSeconds();
    const frameStamp = stamp;
    const crossings = runGame();
    gameCpuSeconds += cpuSeconds() - start;

    // Each view walks all that has changed, so write once a patch, and only what somebody sees.
    bodies.forEach((body, entity) => {
      if (stamps[entity] <= frameStamp) return;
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

/** Finds the nearest by sorting, so that the clients' copies check the search too. */
function pause(): ExpectedCopies {
  paused = true;
  const at = (entity: number) => world.positions.subarray(3 * entity, 3 * entity + 3);
  const copies: ExpectedCopies = {};
  for (const [session, player] of players) {
    const center = at(player.entity);
    const distances = bodies.map((_, entity) =>
      Math.hypot(...[0, 1, 2].map((axis) => at(entity)[axis] - center[axis])),
    );
    const nearest = [...bodies.keys()].sort((a, b) => distances[a] - distances[b]).slice(0, held);
    copies[session] = Object.fromEntries(
      nearest.map((entity) => [entity, [0, 1, 2].map((axis) => coordinate(entity, axis))]),
    );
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
