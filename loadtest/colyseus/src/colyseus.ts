// Measures Colyseus with its own client, which decodes every patch.

import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

import { Client, type Room } from "@colyseus/sdk";

import type { Figures } from "./figures.js";
import type { ExpectedCopies, NumberType, Sample } from "./workload.js";
import { inputsPerSecond } from "./workload.js";
import { randomSpeed } from "./world.js";

/** This gives the JIT compiler time to finish. */
const warmUpSeconds = 6;

interface ColyseusFigures extends Figures {
  /** The part of `cores` that went to moving entities and finding the nearest. */
  gameCores: number;
}

type Body = Record<"x" | "y" | "z", number>;

class Player {
  updates = 0;
  inputs = 0;
  private readonly heights = new WeakMap<Body, number>();

  constructor(readonly room: Room) {
    // Every body falls, so a new height is an update.
    room.onStateChange(() => {
      this.bodies().forEach((body) => {
        if (this.heights.get(body) !== body.y) this.updates++;
        this.heights.set(body, body.y);
      });
    });
  }

  move(): void {
    this.room.send("move", [randomSpeed(), randomSpeed()]);
    this.inputs++;
  }

  holds(expected: ExpectedCopies): boolean {
    const entries = [...this.bodies()].map(([key, { x, y, z }]) => [key, [x, y, z]]);
    return isDeepStrictEqual(Object.fromEntries(entries), expected[this.room.sessionId]);
  }

  private bodies(): Map<string, Body> {
    return (this.room.state as { bodies?: Map<string, Body> }).bodies ?? new Map<string, Body>();
  }
}

async function ask<Answer>(server: ChildProcess, request?: "sample" | "pause"): Promise<Answer> {
  if (request) server.send(request);
  const message = await once(server, "message", { signal: AbortSignal.timeout(30_000) });
  return message[0] as Answer;
}

/** Has the players take turns to send their inputs. */
async function steer(players: Player[], seconds: number): Promise<void> {
  const start = performance.now();
  const rate = players.length * inputsPerSecond;
  for (let sent = 0; sent < seconds * rate; await sleep(2)) {
    const due = ((performance.now() - start) / 1000) * rate;
    for (; sent < due; sent++) players[sent % players.length].move();
  }
}

async function measure(
  server: ChildProcess,
  players: Player[],
  duration: number,
): Promise<ColyseusFigures> {
  const sample = async () => ({
    ...(await ask<Sample>(server, "sample")),
    updates: players.reduce((sum, player) => sum + player.updates, 0),
    seconds: performance.now() / 1000,
  });
  await steer(players, warmUpSeconds);
  const first = await sample();
  await steer(players, duration);
  const last = await sample();
  const rise = (key: keyof typeof last): number => last[key] - first[key];
  return {
    players: players.length,
    cores: rise("cpuSeconds") / rise("seconds"),
    gameCores: rise("gameCpuSeconds") / rise("seconds"),
    updatesPerSecond: rise("updates") / rise("seconds"),
    bytesPerUpdate: rise("bytesSent") / rise("updates"),
  };
}

/** Throws unless every input arrived, and every copy is right once the world has paused. */
async function audit(server: ChildProcess, players: Player[]): Promise<void> {
  const expected = await ask<ExpectedCopies>(server, "pause");
  const sent = players.reduce((sum, player) => sum + player.inputs, 0);
  for (let tries = 0; tries < 50; tries++) {
    const { inputs } = await ask<Sample>(server, "sample");
    if (inputs === sent && players.every((player) => player.holds(expected))) return;
    await sleep(100);
  }
  throw new Error("Colyseus lost an input, or left a client with a wrong copy");
}

export async function measureColyseus(options: {
  entities: number;
  players: number;
  seconds: number;
  numberType: NumberType;
}): Promise<ColyseusFigures> {
  const server = fork(
    new URL("server.js", import.meta.url),
    [String(options.entities), options.numberType],
    { env: { ...process.env, NODE_ENV: "production" } },
  );
  const players: Player[] = [];
  try {
    const client = new Client(`ws://127.0.0.1:${await ask<number>(server)}`);
    while (players.length < options.players) {
      const room = await client.joinOrCreate("world");
      room.reconnection.enabled = false;
      players.push(new Player(room));
    }
    const figures = await measure(server, players, options.seconds);
    await audit(server, players);
    return figures;
  } finally {
    server.kill("SIGKILL");
  }
}
