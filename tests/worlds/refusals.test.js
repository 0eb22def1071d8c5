// What does not fit the other world comes back by name, with nothing lost.

import assert from "node:assert/strict";

import { emit, resource } from "../cluster/harness/writes.js";
import { struct } from "../players/harness/api.js";
import { build } from "../players/harness/index.js";
import { scenarios } from "./harness/game.js";

const couriers = (version) => ({
  flags: ["--plugin", `${build}/tests/worlds/couriers${version}.so`],
});

/** Each message is a kind, a text and perhaps a sender. They go in one tick. */
async function post(from, world, ...messages) {
  const inputs = messages.map(([kind, text, sender]) => {
    return { type: "Post", value: struct({ world, kind, text }), sender };
  });
  for (const { outcome, reason } of (await from.call("Emit", { inputs })).verdicts) {
    assert.equal(outcome, "OUTCOME_ACCEPTED", reason);
  }
}

async function answersAt(world) {
  await world.drained();
  return (await resource(world, "Notes.answers")).join("\n");
}

const spawn = async (world, ...terms) => (await world.ctl("spawn", ...terms)).trim();

scenarios("refusals", {
  async "an unknown world refuses the transaction, by name"(game) {
    game.add("south");
    const [north] = await game.start(["north"], couriers(1));
    const reason = async (world) =>
      (await emit(north, "Post", { world, kind: "Letter", text: "" })).reason;
    assert.match(await reason("suoth"), /no world named "suoth".*did you mean "?south/);
    assert.match(await reason("north"), /"north" is this world/);
    assert.equal(await north.waiting(), 0);
  },

  async "an older build refuses by name what it lacks, and takes it after an update"(game) {
    const [north, south] = [game.add("north", couriers(2)), game.add("south", couriers(1))];
    await Promise.all([north.up(), south.up()]);
    const rider = await spawn(north, "Satchel.text=maps", "Horse.name=Bess");
    const walker = await spawn(north, "Satchel.text=keys");
    const before = await north.ctl("get", rider);
    await post(north, "south", ["Rumour", "a"], ["Order", "b"], ["Letter", "c"]);
    await post(north, "south", ["Ride", "d", rider], ["Ride", "e", walker]);
    await post(south, "north", ["Letter", "f"]);

    const answers = await answersAt(north);
    assert.match(answers, /^a invalid: .*"south".*no type named "Rumour"/m);
    assert.match(answers, /^b invalid: .*Order is not accepted/m);
    assert.match(answers, /^c invalid: .*Letter\.seal/m);
    assert.match(answers, /^d invalid: .*no type named "Horse"/m);
    assert.match(answers, /^e accepted/m);
    assert.equal(await north.ctl("get", rider), before);
    assert.equal(await answersAt(south), "f accepted: signed by north");
    assert.equal(await north.metric('messages_answered_total{outcome="invalid"}'), 4);
    assert.equal(await north.metric('hand_offs_total{result="returned"}'), 1);

    await south.stop();
    await post(north, "south", ["Letter", "g"]);
    await post(north, "south", ["Ride", "h", rider]);
    await Object.assign(south, couriers(2)).up();
    assert.match(await answersAt(north), /^g accepted: signed by south\nh accepted/m);
    const received = ["e", "g", "h"].map((text) => `${text} from north`);
    assert.deepEqual(await resource(south, "Notes.received"), received);
    assert.match(await south.ctl("query", "Horse", "Satchel"), /Bess.*maps/);
  },

  async "messages of different types are handled in the order of sending"(game) {
    const [north, south] = await game.start(["north", "south"], couriers(1));
    const courier = await spawn(north, "Satchel");
    await post(north, "south", ["Letter", "a"], ["Ride", "b", courier], ["Letter", "c"]);
    await north.drained();
    const received = ["a", "b", "c"].map((text) => `${text} from north`);
    assert.deepEqual(await resource(south, "Notes.received"), received);
  },

  async "a message whose handler is disabled comes back unread"(game) {
    const [north, south] = await game.start(["north", "south"], couriers(1));
    const courier = await spawn(north, "Satchel.text=maps");
    await south.ctl("disable", "Ride");
    await post(north, "south", ["Ride", "a", courier]);
    assert.match(await answersAt(north), /^a unread/);
    assert.match(await north.ctl("get", courier), /maps/);
    assert.equal((await south.call("GetStatus")).entities, "0");
  },

  async "a message that crashes its handler fails once, and its neighbours arrive once"(game) {
    const [north, south] = await game.start(["north", "south"], couriers(1));
    const courier = await spawn(north, "Satchel.text=maps");
    const crashed = south.daemon.crashed();
    await post(north, "south", ["Letter", "a"], ["Ride", "poison", courier], ["Letter", "b"]);
    assert.notEqual(await crashed, 0);
    assert.match(south.messages(), /"Ride".* crashed/);
    await south.up();

    const answers = (await answersAt(north)).split("\n").sort();
    assert.match(answers.join("\n"), /^a accepted.*\nb accepted.*\npoison failed: .*crash.*$/);
    assert.match(await north.ctl("get", courier), /maps/);
    assert.deepEqual(await resource(south, "Notes.received"), ["a from north", "b from north"]);
    const { entities, paused, inputCrashes } = await south.call("GetStatus");
    assert.deepEqual([entities, paused], ["0", false]);
    assert.deepEqual(inputCrashes, [{ type: "Ride", crashes: 1, refused: false }]);
  },
});
