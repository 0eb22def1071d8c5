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
      "colyseus-players": { type: "string", default: "150" },
      "orrery-players": { type: "string", default: "1000" },
      seconds: { type: "string", default: "10" },
      "number-type": { type: "string", default: "uint32" },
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

function playersPerCore({ players, cores }: Figures): number {
  return players / cores;
}

function row(entities: number, figures: Figures, orrery: Figures): Record<string, number> {
  return {
    entities,
    players: figures.players,
    "updates, %": Number((100 * delivered(figures)).toFixed(1)),
    "bytes an update": Number(figures.bytesPerUpdate.toFixed(2)),
    "CPU, %": Number((100 * figures.cores).toFixed(1)),
    "players a core": Math.round(playersPerCore(figures)),
    "Orrery serves, times": Number((playersPerCore(orrery) / playersPerCore(figures)).toFixed(1)),
  };
}

async function compare(): Promise<void> {
  const options = parseOptions();
  const colyseus = await measureColyseus({ ...options, players: options.colyseusPlayers });
  const orrery = measureOrrery({ ...options, players: options.orreryPlayers });
  const lessGame = { ...colyseus, cores: colyseus.cores - colyseus.gameCores };
  console.table({
    "Orrery, the whole process": row(options.entities, orrery, orrery),
    "Colyseus, the whole process": row(options.entities, colyseus, orrery),
    "Colyseus, less the game": row(options.entities, lessGame, orrery),
  });
  if ([colyseus, orrery].some((figures) => delivered(figures) < leastDelivered)) {
    throw new Error("a server fell behind, so its ratio does not count; give it fewer players");
  }
}

compare().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
