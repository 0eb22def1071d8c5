import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import type { EmitResponse__Output } from "./generated/orrery/v1/EmitResponse.js";
import type { WorldServiceClient } from "./generated/orrery/v1/WorldService.js";
import type { ProtoGrpcType } from "./generated/world.js";
import { fromStruct, toStruct, type PlainObject } from "./struct.js";

// Ids do not fit a JavaScript number, so `longs` must be strings.
const protos = loadSync("orrery/v1/world.proto", {
  includeDirs: [fileURLToPath(new URL("../../../proto", import.meta.url))],
  longs: String,
  enums: String,
  defaults: true,
  oneofs: true,
});
const { orrery } = grpc.loadPackageDefinition(protos) as unknown as ProtoGrpcType;

function connect(target: string): WorldServiceClient {
  return new orrery.v1.WorldService(target, grpc.credentials.createInsecure(), {
    "grpc.keepalive_time_ms": 10_000,
    "grpc.max_reconnect_backoff_ms": 2_000,
    // A daemon may come back at another address, and by default DNS is asked at most every 30 s.
    "grpc.dns_min_time_between_resolutions_ms": 500,
  });
}

export function hasCode(error: unknown, code: grpc.status): boolean {
  return (error as Partial<grpc.ServiceError>).code === code;
}

/** A daemon, or the members of a cluster, with commas between them. */
export class Members {
  client: WorldServiceClient;
  inCluster: boolean;
  readonly #targets: string[];

  constructor(targets: string) {
    this.#targets = targets.split(",").map((target) => target.trim());
    this.inCluster = this.#targets.length > 1;
    this.client = connect(this.#targets[0]!);
  }

  /** Runs `attempt` again for as long as no daemon that can serve it is in reach. */
  async persist<T>(attempt: (client: WorldServiceClient) => Promise<T>): Promise<T> {
    for (let failures = 0; ; ++failures) {
      const { client } = this;
      try {
        return await attempt(client);
      } catch (error) {
        const { UNAVAILABLE, DEADLINE_EXCEEDED } = grpc.status;
        if (!hasCode(error, UNAVAILABLE) && !hasCode(error, DEADLINE_EXCEEDED)) throw error;
        const [leader] = (error as grpc.ServiceError).metadata.get("orrery-leader");
        this.inCluster ||= leader !== undefined;
        if (failures === 0) console.error("the daemon is out of reach; trying again");
        if (this.inCluster && client === this.client) this.#moveOn(String(leader ?? ""));
        await sleep(this.inCluster ? 20 : 1_000);
      }
    }
  }

  #moveOn(leader: string): void {
    this.#targets.push(this.#targets.shift()!);
    this.client.close();
    this.client = connect(leader ? `dns:///${leader}` : this.#targets[0]!);
  }
}

/**
 * Sends one input, and gives the game's reply. The request id makes a retry count once. The
 * timeline makes a restarted daemon refuse it with ABORTED, since ids mean nothing there. A
 * takeover starts a timeline too, but acknowledged ids stay good, so a cluster is sent none.
 */
export async function emit(
  world: Members,
  timeline: string,
  type: string,
  value: PlainObject,
): Promise<{ reply: PlainObject; timeline: string }> {
  const request = {
    inputs: [{ type, value: toStruct(value) }],
    options: { requestId: randomUUID(), timeline: world.inCluster ? "0" : timeline },
  };
  const call = (client: WorldServiceClient) =>
    new Promise<EmitResponse__Output>((resolve, reject) => {
      // The deadline gets past a frozen member.
      const deadline = world.inCluster ? Date.now() + 1_000 : Infinity;
      client.emit(request, { deadline }, (error, answer) =>
        answer ? resolve(answer) : reject(error!),
      );
    });
  const { stamp, verdicts: [verdict] } = await world.persist(call);
  if (verdict?.outcome !== "OUTCOME_ACCEPTED") {
    throw new Error(`${type} was not accepted: ${verdict?.reason}`);
  }
  return { reply: fromStruct(verdict.reply), timeline: stamp?.timeline ?? timeline };
}
