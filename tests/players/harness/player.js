import { connect } from "@orrery/client";

import { defer } from "./daemon.js";
import { patienceMs } from "./waiting.js";

/** A guest's secret, which is the same for the same name. */
export const secretOf = (name) => `the secret of the guest ${name}`;

/** Connects the real client, which leaves when the test `t` ends, and fails it if a callback threw. */
export async function join(t, url, options = {}) {
  const backoff = { minMs: 10, maxMs: 100 };
  const player = await connect(url, { timeoutMs: patienceMs, backoff, ...options });
  const errors = [];
  player.onError((error) => errors.push(error));
  defer(t, () => {
    player.close();
    if (errors.length > 0) throw errors[0];
  });
  return player;
}
