// The client follows its player between two real worlds. The south runs a build with more types, so
// every number in its schema differs.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  join,
  playground,
  scratchFolder,
  startProxy,
  startTwoWorlds,
  until,
  writePlayground,
} from "./harness/index.js";

const notesOf = (player) => player.get(player.self, "Ledger")?.notes;
const outcomesOf = async (verdicts) => (await Promise.all(verdicts)).map(({ outcome }) => outcome);
const untilIn = (player, { url }) =>
  until(() => player.url === `${url}/` && player.status === "connected" && notesOf(player));

test("a player moves between worlds", async (t) => {
  const extended = `${await scratchFolder(t)}/playground.so`;
  await writePlayground(extended, "extended");
  const { north, south, link } = await startTwoWorlds(t, (name) => [
    ...["--plugin", name === "north" ? playground : extended],
    ...["--set", "playground.travel=true"],
  ]);
  /** Leaves the player in transit until `link.resume()`. */
  const setOut = async (player) => {
    link.stall();
    assert.equal((await player.send("Travel", { world: "south" })).outcome, "accepted");
    await until(() => !player.entities.has(player.self));
  };

  await t.test("the client follows there and back, and the game hears of no login", async (t) => {
    const [ada, bo] = [await join(t, north.url), await join(t, north.url)];
    const moves = [];
    ada.onMove((url) => moves.push([url, ada.entities.size]));
    await ada.send("Note", { number: 1 });
    await until(() => ada.entities.has(bo.self));

    assert.equal((await ada.send("Travel", { world: "south" })).outcome, "accepted");
    await untilIn(ada, south);
    assert.deepEqual([...ada.entities], [ada.self]);
    assert.deepEqual((await ada.send("Note", { number: 2 })).reply, { count: 2 });
    assert.doesNotMatch(await south.ctl("get", "Backstage"), /connect/);

    await ada.send("Travel", { world: "north" });
    await untilIn(ada, north);
    assert.deepEqual(notesOf(ada), [1, 2]);
    assert.deepEqual(moves, [
      [`${south.url}/`, 0],
      [`${north.url}/`, 0],
    ]);
  });

  await t.test("inputs wait in transit, and apply if the hand-off is refused", async (t) => {
    const ada = await join(t, north.url);
    const { self } = ada;
    await south.ctl("set", "Backstage.closed=true");
    await setOut(ada);
    const waiting = [1, 2].map((number) => ada.send("Note", { number }));
    link.resume();
    assert.deepEqual(await outcomesOf(waiting), ["accepted", "accepted"]);
    await until(() => notesOf(ada)?.length === 2);
    assert.deepEqual([ada.self, ada.url], [self, `${north.url}/`]);
    await south.ctl("set", "Backstage.closed=false");
  });

  await t.test("a player who is kicked in transit is disconnected where it arrives", async (t) => {
    const ada = await join(t, north.url);
    await setOut(ada);
    await north.ctl("kick", ada.account);
    // The hand-off is then sent again, with the session as it now is.
    link.cut();
    link.resume();
    await until(async () =>
      (await south.ctl("get", "--full", "Backstage")).includes(`kicked ${ada.account}`),
    );
    assert.ok(!(await south.ctl("sessions")).includes(ada.account));
  });

  await t.test(
    "a player who leaves in the tick of its hand-off is disconnected where it arrives",
    async (t) => {
      const ada = await join(t, north.url);
      const { account } = ada;
      await north.ctl("pause");
      ada.send("Travel", { world: "south" });
      ada.close();
      await until(
        async () =>
          !(await north.json("sessions")).sessions.find((session) => session.account === account)
            .connected,
      );
      await north.ctl("resume");
      await until(async () =>
        (await south.ctl("get", "--full", "Backstage")).includes(`disconnect ${account}`),
      );
      assert.ok(!(await north.ctl("get", "--full", "Backstage")).includes(`disconnect ${account}`));
    },
  );

  await t.test("each input in a stream through a hand-off gets a true verdict", async (t) => {
    const ada = await join(t, north.url);
    const verdicts = new Map();
    const note = () => {
      const number = 10 * verdicts.size;
      verdicts.set(number, ada.send("Note", { number }));
    };
    const stream = setInterval(() => ada.pending < 200 && note(), 10);
    t.after(() => clearInterval(stream));
    note();
    await setOut(ada);
    note();
    link.resume();
    await untilIn(ada, south);
    clearInterval(stream);
    note();

    const outcomes = await outcomesOf(verdicts.values());
    // One that follows `Travel` within its tick has no sender any more, and so fails.
    assert.match(outcomes.join(" "), /^(accepted )+(failed )*(refused )+accepted( accepted)*$/);
    const accepted = [...verdicts.keys()].filter((_, i) => outcomes[i] === "accepted");
    await until(() => notesOf(ada).at(-1) === accepted.at(-1));
    assert.deepEqual(notesOf(ada), accepted);
  });

  await t.test(
    "a client that is cut off finds its player, and the verdicts it missed",
    async (t) => {
      const proxy = await startProxy(t, north);
      const ada = await join(t, proxy.url);
      const { account } = ada;
      proxy.stall("down");
      const verdicts = [1, 3].map((number) => ada.send("Note", { number }));
      verdicts.push(ada.send("Travel", { world: "south" }));
      await until(async () => (await south.ctl("sessions")).includes(account));
      proxy.stall();
      verdicts.push(ada.send("Note", { number: 4 }));
      proxy.cut();
      proxy.resume();

      assert.deepEqual(await outcomesOf(verdicts), ["accepted", "refused", "accepted", "refused"]);
      assert.deepEqual(
        [(await verdicts[0]).reply, (await verdicts[1]).reason],
        [{ count: 1 }, "no 3"],
      );
      await untilIn(ada, south);
      assert.deepEqual([ada.account, notesOf(ada)], [account, [1]]);
    },
  );
});
