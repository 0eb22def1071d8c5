// How worlds find each other, and whom they believe.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import { makeAccess } from "../cluster/harness/access.js";
import { loopback } from "../cluster/harness/network.js";
import { Api, methodNames } from "../players/harness/api.js";
import { defer, eventually, startDaemon } from "../players/harness/index.js";
import { replaceFile } from "../players/harness/port.js";
import { scenarios } from "./harness/game.js";
import { assertNothingLost, ledger, traders, travel } from "./harness/traders.js";

const secure = (game) => makeAccess(game.t, [loopback], "worlds");

function clientOf(game, world, token) {
  const api = new Api(world.address, { ca: world.access.ca, token });
  defer(game.t, () => api.close());
  return api;
}

/** Starts a world on 127.0.0.1, which is what `localhost` means, and gives its port. */
async function startOnLocalhost(game, name, flags = []) {
  const daemon = await startDaemon(game.t, [...traders, "--world-name", name, ...flags]);
  return daemon.addresses.grpc.split(":")[1];
}

async function assertArrives(north, world) {
  await travel(north, "north-0", world);
  await north.drained();
  assert.equal(await north.metric('hand_offs_total{result="departed"}'), 1);
}

scenarios("addresses", {
  async "a world is found by a DNS name"(game) {
    game.directory.push(["south", `localhost:${await startOnLocalhost(game, "south")}`]);
    await assertArrives(await game.add("north").up(), "south");
  },

  async "a pattern's world is dialled on demand, and verified under its name"(game) {
    const access = await secure(game);
    const port = await startOnLocalhost(game, "localhost", Object.entries(access.files).flat());
    game.directory.push(["local*", `{name}:${port}`]);
    const north = await game.add("north", { access }).up();
    await north.runsOn();
    assert.deepEqual((await north.list()).worlds, []);
    await assertArrives(north, "localhost");
    assert.equal((await north.about("localhost")).address, `localhost:${port}`);
  },

  async "a daemon of another name at the address gets nothing"(game) {
    const [north, south] = [game.add("north"), game.add("south")];
    const east = Object.assign(game.addUnlisted("east"), { address: south.address });
    await Promise.all([north.up(), east.start().daemon.ready]);
    await travel(north, "north-0", "south");
    await north.untilError("south", /"east"/);
    assert.match(await east.ctl("get", "Ledger"), /arrivals=0/);

    await east.stop();
    const all = [north, await south.up()];
    assert.deepEqual(await assertNothingLost(all), { arrived: 1, refused: 0 });
  },

  async "a daemon with no name at the address says so"(game) {
    const [north, south] = [game.add("north"), game.add("south")];
    await startDaemon(game.t, [...traders, "--listen", south.address]);
    await travel(await north.up(), "north-0", "south");
    await north.untilError("south", /--world-name/);
  },
});

scenarios("access", {
  async "the role world may send messages, and call nothing else"(game) {
    const access = await secure(game);
    const [north, south] = await game.start(["north", "south"], { access });
    await travel(north, "north-0", "south");
    assert.deepEqual(await assertNothingLost([north, south]), { arrived: 1, refused: 0 });

    const api = clientOf(game, south, access.tokens.world);
    for (const method of methodNames.filter((name) => !["Exchange", "Check"].includes(name))) {
      await assert.rejects(api.call(method), { status: "PERMISSION_DENIED" }, method);
    }
  },

  async "no other role may send, and nothing is lost until the token is right"(game) {
    const access = await secure(game);
    const [north, south] = ["north", "south"].map((name) => game.add(name, { access }));
    await south.up();
    const hello = { hello: { world: "north", to: "south" } };
    for (const role of ["reader", "gateway", "admin", "standby", "anonymous"]) {
      const status = access.tokens[role] ? "PERMISSION_DENIED" : "UNAUTHENTICATED";
      const api = clientOf(game, south, access.tokens[role]);
      await assert.rejects(api.call("Exchange", hello), { status }, role);
    }

    const file = access.files["--worlds-token-file"];
    await replaceFile(file, access.tokens.admin);
    await travel(await north.up(), "north-0", "south");
    await north.untilError("south", /role/);
    assert.equal(await ledger(south, "arrivals"), 0);
    assert.ok(!north.log().includes(access.tokens.admin));

    await replaceFile(file, access.tokens.world);
    assert.deepEqual(await assertNothingLost([north, south]), { arrived: 1, refused: 0 });
  },

  async "a token that is removed ends its link"(game) {
    const access = await secure(game);
    const [north, south] = await game.start(["north", "south"], { access });
    await eventually(async () => assert.ok((await north.about("south")).sending));
    const file = access.files["--tokens-file"];
    const tokens = await readFile(file, "utf8");
    await replaceFile(file, tokens.replace(/^world .*/m, ""));
    await north.untilError("south", /token/);
    await travel(north, "north-0", "south");
    await north.runsOn();
    assert.equal(await ledger(south, "arrivals"), 0);

    await replaceFile(file, tokens);
    assert.deepEqual(await assertNothingLost([north, south]), { arrived: 1, refused: 0 });
  },

  async "a daemon that cannot be verified gets nothing"(game) {
    const [access, other] = [await secure(game), await secure(game)];
    // It would take north's token, but has a certificate of its own.
    other.files["--tokens-file"] = access.files["--tokens-file"];
    other.token = access.token;
    const [north, south] = [game.add("north", { access }), game.add("south", { access: other })];
    await Promise.all([north.up(), south.up()]);
    await travel(north, "north-0", "south");
    await north.untilError("south", /certificate/i);
    await north.runsOn();
    assert.equal(await ledger(south, "arrivals"), 0);
    assert.equal(await north.waiting(), 1);
  },
});
