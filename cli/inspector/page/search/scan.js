// Reads the texts of a world in small batches. The daemon copies strings and containers on its tick
// thread, so one query for all of them would hold up the tick.

import { call, codeOf, post } from "../api.js";
import { components, typesOf } from "../world.js";
import { holdsText } from "./texts.js";

/** @typedef {{tables: Table[], entities: number, tooLarge: number}} Batch */

const [firstBatchSize, maxBatchSize] = [16, 1000];
/** A batch grows only while its answer comes this quickly, since values may have any size. */
const quickMs = 100;

/** Returns nothing if the answer is too large. @param {object} request */
async function read(request) {
  try {
    const { tables, relations, edited } = await call("Query", request);
    return edited.length > 0 ? undefined : [...tables, ...relations];
  } catch (error) {
    if (codeOf(error) !== "RESOURCE_EXHAUSTED") throw error;
    return undefined;
  }
}

/** @param {Schema} type @returns {AsyncGenerator<Batch>} */
async function* batchesOf({ name, kind, fields }) {
  const paths = fields.filter(holdsText).map((field) => `${name}.${field.name}`);
  if (paths.length === 0) return;
  const [selector, wanted] =
    kind === "KIND_RELATION"
      ? [{ related: [{ type: name, anyTarget: true }] }, { relations: paths }]
      : [{ allOf: [name] }, { fields: paths }];
  const all = new BigUint64Array(await (await post("Ids", selector)).arrayBuffer());
  for (let [first, size] = [0, firstBatchSize]; first < all.length;) {
    const ids = Array.from(all.subarray(first, first + size), String);
    const started = performance.now();
    const tables = await read({ selector: { entities: { ids } }, ...wanted });
    const quick = tables && performance.now() - started < quickMs;
    size = quick ? Math.min(2 * size, maxBatchSize) : Math.ceil(ids.length / 2);
    if (!tables && ids.length > 1) continue;
    first += ids.length;
    yield { tables: tables ?? [], entities: ids.length, tooLarge: tables ? 0 : 1 };
  }
}

export async function* scanTexts() {
  for (const type of [...components(), ...typesOf("KIND_RELATION")]) yield* batchesOf(type);
}
