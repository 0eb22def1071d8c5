import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import type { EmitResponse__Output } from "./generated/orrery/v1/EmitResponse.js";
import type { WorldServiceClient } from "./generated/orrery/v1/WorldService.js";
import type { ProtoGrpcType } from "./generated/world.js";
import { fromStruct, toStruct, type PlainObject } from "./struct.js";

export function connect(target: string): WorldServiceClient {
  // Ids do not fit a JavaScript number, so `longs` must be strings.
  const protos = loadSync("orrery/v1/world.proto", {
    includeDirs: [fileURLToPath(new URL("../../../proto", import.meta.url))],
    longs: String,
    enums: String,
    defaults: true,
    oneofs: true,
  });
  const { orrery } = grpc.loadPackageDefinition(protos) as unknown as ProtoGrpcType;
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

/** Runs `attempt` again for as long as the daemon is out of reach. */
export async function persist<T>(attempt: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!hasCode(error, grpc.status.UNAVAILABLE)) throw error;
      console.error("the daemon is out of reach; trying again");
      await sleep(1_000);
    }
  }
}

/**
 * Sends one input, and gives the game's reply. The request id makes a retry count once. The
 * timeline makes a restarted daemon refuse it with ABORTED, since ids mean nothing there.
 */
export async function emit(
  world: WorldServiceClient,
  timeline: string,
  type: string,
  value: PlainObject,
): Promise<{ reply: PlainObject; timeline: string }> {
  const request = {
    inputs: [{ type, value: toStruct(value) }],
    options: { requestId: randomUUID(), timeline },
  };
  const call = () =>
    new Promise<EmitResponse__Output>((resolve, reject) => {
      world.emit(request, (error, answer) => (answer ? resolve(answer) : reject(error!)));
    });
  const { stamp, verdicts: [verdict] } = await persist(call);
  if (verdict?.outcome !== "OUTCOME_ACCEPTED") {
    throw new Error(`${type} was not accepted: ${verdict?.reason}`);
  }
  return { reply: fromStruct(verdict.reply), timeline: stamp?.timeline ?? timeline };
}
