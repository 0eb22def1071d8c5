import { execFileSync } from "node:child_process";

import type { Figures } from "./figures.js";

/** Runs `orrery-load players`, which fails if a copy or a verdict is wrong. */
export function measureOrrery(options: {
  program: string;
  entities: number;
  players: number;
  seconds: number;
}): Figures {
  const { program, entities, players, seconds } = options;
  const flags = ["--json", "--no-timing-gates", `--players=${players}`, `--seconds=${seconds}`];
  const daemonFlags = ["--set", `million.entities=${entities}`];
  const report = JSON.parse(
    execFileSync(program, ["players", ...flags, "--", ...daemonFlags], {
      encoding: "utf8",
      stdio: "pipe",
    }),
  ) as Record<string, number>;
  return {
    players,
    cores: report.daemon_cpu_percent / 100,
    updatesPerSecond: report.updates_per_second,
    bytesPerUpdate: report.bytes_per_update,
  };
}
