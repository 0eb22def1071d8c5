// Runs the same players on Colyseus and on Orrery, and prints how many each serves for its CPU time.
// docs/load-testing.md has the flags and the method.

import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { measureColyseus } from "./colyseus.js";
import type { Figures } from "./figures.js";
import { measureOrrery } from "./orrery.js";
import { framesPerSecond, held, numberTypes } from "./workload.js";

/** A server that delivers less of the updates than this is overloaded, and cannot be compared. */
const leastDelivered = 0.95;
const builtProgram = new URL("../../../build/release/bin/orrery-load", import.meta.url);

function parseOptions() {
  const { values } = parseArgs({
    options: {
      entities: { type: "string", default: "1000" },
      "colyseus-players": { type: "string", default: "100" },
      "orrery-players": { type: "string", default: "1000" },
      seconds: { type: "string", default: "10" },
      "number-type": { type: "string", default: "number" },
      "orrery-load": { type: "string", default: fileURLToPath(builtProgram) },
    },
  });
  const integer = (flag: keyof typeof values, least: number, most: number): number => {
    const value = Number(values[flag]);
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    throw new Error(`--${flag} must be a whole number from ${least} to ${most}`);
  };
  const numberType = numberTypes.find((name) => name === values["number-type"]);
  if (!numberType) throw new Error(`--number-type must be one of ${numberTypes.join(", ")}`);
  const entities = integer("entities", held, 100_000);
  return {
    entities,
    colyseusPlayers: integer("colyseus-players", 1, entities),
    orreryPlayers: integer("orrery-players", 1, entities),
    seconds: integer("seconds", 1, 3600),
    numberType,
    program: values["orrery-load"],
  };
}

function delivered({ updatesPerSecond, players }: Figures): number {
  return updatesPerSecond / (players * held * framesPerSecond);
}

function row(entities: number, figures: Figures, yardstick: Figures): Record<string, number> {
  const perCore = ({ players, cores }: Figures): number => players / cores;
  return {
    entities,
    players: figures.players,
    "updates, %": Number((100 * delivered(figures)).toFixed(1)),
    "bytes an update": Number(figures.bytesPerUpdate.toFixed(2)),
    "CPU, %": Number((100 * figures.cores).toFixed(1)),
    "players a core": Math.round(perCore(figures)),
    ratio: Number((perCore(figures) / perCore(yardstick)).toFixed(1)),
  };
}

async function compare(): Promise<void> {
  const options = parseOptions();
  const colyseus = await measureColyseus({ ...options, players: options.colyseusPlayers });
  const orrery = measureOrrery({ ...options, players: options.orreryPlayers });
  const million = measureOrrery({ ...options, players: options.orreryPlayers, entities: 1e6 });
  console.table({
    "Colyseus, less the game": row(options.entities, colyseus, colyseus),
    "Orrery, the same world": row(options.entities, orrery, colyseus),
    "Orrery, the million world": row(1e6, million, colyseus),
  });
  if ([colyseus, orrery, million].some((figures) => delivered(figures) < leastDelivered)) {
    throw new Error("a server fell behind, so its ratio does not count; give it fewer players");
  }
}

compare().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
