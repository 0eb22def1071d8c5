import { setTimeout } from "node:timers/promises";

export const patienceMs = Number(process.env.PATIENCE_MS ?? 60_000);

/** Repeats `check` until it stops throwing, and gives its result. */
export async function eventually(check) {
  for (const deadline = Date.now() + patienceMs; ; await setTimeout(10)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Waits for `condition` to give something truthy, and gives that. */
export const until = (condition) =>
  eventually(async () => {
    const result = await condition();
    if (!result) throw new Error(`this never came true: ${condition}`);
    return result;
  });
