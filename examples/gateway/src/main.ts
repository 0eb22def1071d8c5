// A gateway with one player. It joins a skirmish, keeps a copy of the units around the player's
// camp, and sends a squad after the weakest enemy there. It outlives lost connections and restarts.
//
// Usage: npm start [HOST:PORT,...]

import { status } from "@grpc/grpc-js";

import { Copy, type Row } from "./copy.js";
import type { WatchResponse__Output } from "./generated/orrery/v1/WatchResponse.js";
import type { WorldServiceClient } from "./generated/orrery/v1/WorldService.js";
import { emit, hasCode, Members } from "./world.js";

interface Player {
  timeline: string;
  commander: string;
  squad: string;
}

const world = new Members(process.argv[2] ?? "127.0.0.1:7460");
const camp = { x: 0, y: 0 };

async function join(): Promise<Player> {
  const { reply, timeline } = await emit(world, "0", "Join", { name: "Grace", team: 0 });
  const commander = reply.commander as string;
  const recruits = { commander, name: "Rangers", size: 60, at: camp };
  const squad = (await emit(world, timeline, "Recruit", recruits)).reply.squad as string;
  console.log(`joined as commander ${commander} of squad ${squad}`);
  return { timeline, commander, squad };
}

async function attackWeakest({ timeline, commander, squad }: Player, enemies: Copy): Promise<void> {
  const health = (unit: Row) => Number(unit["HitPoints.left"]);
  const [weakest] = [...enemies.entities.values()].sort((a, b) => health(a) - health(b));
  if (!weakest) return;
  const to = { x: Number(weakest["Position.at.x"]), y: Number(weakest["Position.at.y"]) };
  await emit(world, timeline, "MoveOrder", { commander, squad, to });
  console.log(`ordered the squad to (${to.x.toFixed(1)}, ${to.y.toFixed(1)})`);
}

/** Returns if the daemon has restarted. A new stream starts from nothing, and so does its copy. */
async function watch(client: WorldServiceClient, player: Player): Promise<void> {
  const enemies = new Copy();
  const stream = client.watch();
  const region = { axes: ["Position.at.x", "Position.at.y"], center: [camp.x, camp.y], radius: 60 };
  const view = { id: 1, selector: { allOf: ["Blue"] }, region, fields: ["Position", "HitPoints"] };
  stream.write({ set: [view], everyTicks: 30 });
  try {
    for await (const response of stream as AsyncIterable<WatchResponse__Output>) {
      if (!world.inCluster && response.stamp!.timeline !== player.timeline) return;
      for (const delta of response.deltas) enemies.apply(delta);
      // The copy is of one revision only once the whole frame is in.
      if (response.partial) continue;
      console.log(`tick ${response.stamp!.tick}: ${enemies.entities.size} enemies near the camp`);
      // A refused order, as when the squad has fallen, is no reason to stop watching.
      attackWeakest(player, enemies).catch((error: Error) => console.log(error.message));
    }
  } finally {
    stream.cancel();
  }
}

for (;;) {
  try {
    const player = await join();
    await world.persist((client) => watch(client, player));
  } catch (error) {
    if (!hasCode(error, status.ABORTED)) throw error;
  }
  console.log("the daemon has restarted, with a new world");
}
