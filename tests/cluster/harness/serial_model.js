// Checks a history of the plugin `bank` against a bank that does one transfer at a time.

import assert from "node:assert/strict";

const revisionOf = (transfer) => Number(transfer.stamp.revision);
const show = (transfer) => JSON.stringify(transfer);

/**
 * Each of `transfers` has `from`, `to` and `gold`; the `verdict`, `stamp` and `member` of its
 * acknowledgement; the times at which it `began` and `ended`; and whether it was `repeated` after
 * an attempt that may have been applied. `opening` and `closing` give each account's gold.
 */
export function checkHistory(transfers, opening, closing) {
  const ordered = [...transfers].sort((a, b) => revisionOf(a) - revisionOf(b));
  checkRealTime(ordered);
  checkOneLeader(ordered);
  const ticks = new Map(ordered.map((transfer) => [revisionOf(transfer), []]));
  for (const transfer of ordered) ticks.get(revisionOf(transfer)).push(transfer);
  let balances = opening;
  for (const tick of ticks.values()) {
    const next = applyInSomeOrder(tick, balances);
    assert.ok(next, `no order gives the verdicts of ${show(tick)} from ${show(balances)}`);
    balances = next;
  }
  assert.deepEqual(closing, balances, "the closing balances are not the model's");
}

/** A transfer that began after another was acknowledged has a later revision. */
function checkRealTime(ordered) {
  let latest = ordered[0];
  for (const transfer of ordered) {
    if (transfer.began > latest.began) latest = transfer;
    assert.ok(latest.began < transfer.ended, `${show(latest)} overtook ${show(transfer)}`);
  }
}

/** One member acknowledges each timeline, which never goes on once another has begun. */
function checkOneLeader(ordered) {
  const seen = new Set();
  let last;
  // A later leader may answer a repeat.
  for (const transfer of ordered.filter(({ repeated }) => !repeated)) {
    const { timeline } = transfer.stamp;
    const fits =
      timeline === last?.stamp.timeline
        ? transfer.member === last.member
        : !seen.has(timeline) && transfer.stamp.revision !== last?.stamp.revision;
    assert.ok(fits, `two leaders acknowledged ${show(last)} and ${show(transfer)}`);
    seen.add(timeline);
    last = transfer;
  }
}

/** A stamp names a tick, and not the order within it. Each order that fits has the same result. */
function applyInSomeOrder(transfers, balances) {
  if (transfers.length === 0) return balances;
  for (const first of transfers) {
    const { from, to, gold, verdict } = first;
    const affordable = balances[from] >= gold;
    if (verdict !== (affordable ? "OUTCOME_ACCEPTED" : "OUTCOME_CANCELLED not enough gold"))
      continue;
    const next = { ...balances };
    if (affordable) {
      next[from] -= gold;
      next[to] += gold;
    }
    const rest = transfers.filter((other) => other !== first);
    const result = applyInSomeOrder(rest, next);
    if (result) return result;
  }
}
