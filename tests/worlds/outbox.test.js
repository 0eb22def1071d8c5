import assert from "node:assert/strict";

import { emit } from "../cluster/harness/writes.js";
import { eventually } from "../players/harness/index.js";
import { scenarios } from "./harness/game.js";
import { assertNothingLost, ledger, pay, tradersIn, travel } from "./harness/traders.js";

scenarios("the outbox", {
  async "a world that is down or frozen delays only its own messages"(game) {
    const east = game.add("east");
    const [north, south, west] = await game.start(["north", "south", "west"]);
    await eventually(async () => assert.ok((await north.about("west")).sending));
    west.freeze();
    await travel(north, "north-0", "east");
    await travel(north, "north-1", "west");
    await travel(north, "north-2", "south");
    await eventually(async () => assert.equal(await north.waiting(), 2));
    assert.equal(await ledger(south, "arrivals"), 1);
    await north.untilError("east", /refused/i);

    west.thaw();
    const all = [north, south, west, await east.up()];
    assert.deepEqual(await assertNothingLost(all), { arrived: 3, refused: 0 });
    assert.equal((await north.about("east")).error, "");
  },

  async "is bounded for each world, and a scrape shows how full it is"(game) {
    const [north, south, east] = ["north", "south", "east"].map((name) => game.add(name));
    const limit = 32_768;
    await Promise.all([north.up([], { ORRERY_LIMITS_OUTBOX_BYTES: `${limit}` }), south.up()]);
    const journey = (number) =>
      emit(north, "Travel", { trader: `north-${number}`, world: "east", returns: 0 });
    let [sent, verdict] = [0, await journey(0)];
    while (verdict.outcome === "OUTCOME_ACCEPTED") verdict = await journey(++sent);
    assert.match(verdict.reason, /too many messages wait for the world "east"/);
    assert.ok((await tradersIn(north))[`north-${sent}`], "the trader who was refused stays");

    const { waiting, waitingBytes } = await north.about("east");
    assert.ok(sent > 1 && Number(waiting) === sent && waitingBytes <= limit / 8);
    await north.untilMetric("outbox_messages", sent);
    await north.untilMetric("outbox_bytes", Number(waitingBytes));
    await north.untilMetric("worlds_unreachable", 1);
    assert.ok((await north.metric("outbox_fullness_ratio")) > 0.7);
    await eventually(async () => assert.ok((await north.metric("outbox_oldest_seconds")) > 0));
    assert.match(await north.ctl("worlds"), new RegExp(`^east .* ${sent} `, "m"));

    await pay(north, "north-19", "south", "south-0", 5);
    await travel(north, "north-19", "south");
    await eventually(async () => assert.equal(await ledger(south, "arrivals"), 1));

    await assertNothingLost([north, south, await east.up()]);
    for (const name of ["messages", "bytes", "fullness_ratio", "oldest_seconds"]) {
      await north.untilMetric(`outbox_${name}`, 0);
    }
    await north.untilMetric("worlds_unreachable", 0);
    assert.equal(await north.metric('hand_offs_total{result="departed"}'), sent + 1);
    assert.equal(await north.metric('messages_answered_total{outcome="accepted"}'), sent + 2);
    assert.equal(await east.metric('hand_offs_total{result="arrived"}'), sent);
  },
});
