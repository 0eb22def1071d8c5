/* global session */

import assert from "node:assert/strict";
import { cp, writeFile } from "node:fs/promises";

import { scenarios } from "../cluster/harness/cluster.js";
import { root } from "../players/harness/index.js";
import { Player, startBrowser } from "./game.js";

async function startMembers(cluster) {
  const page = `${cluster.folder}/page`;
  await cp(`${root}/plugins/outpost/page/dist`, page, { recursive: true });
  const flags = ["--config", `${root}/config/outpost.toml`, "--players-page-dir", page];
  const sets = ["bots=0", "day_seconds=3600"].flatMap((set) => ["--set", `outpost.${set}`]);
  const members = await cluster.start(2, [...flags, ...sets]);
  await writeFile(`${page}/members.json`, JSON.stringify(members.map(({ url }) => url)));
  return members;
}

scenarios("outpost with a standby", {
  async "the page plays on through kill -9 and a switchover"(cluster) {
    // A browser that starts takes the CPU from the members, so it comes first.
    const browser = await startBrowser(cluster.t);
    const [a, b] = await startMembers(cluster);
    const small = { viewport: { width: 900, height: 600 } };
    const ada = await Player.join(browser, `${a.url.replace("ws:", "http:")}/`, "Ada", small);
    const untilCarrying = (label) => ada.page.getByLabel(label, { exact: true }).waitFor();
    const craft = () => ada.page.getByLabel("Craft torch").click();
    await cluster.ctl("set", `${ada.entity}`, "Bag.items.wood=9");
    await untilCarrying("9 wood");

    await cluster.settled();
    a.freeze();
    await craft();
    await a.kill();
    await untilCarrying("3 torch");
    await untilCarrying("8 wood");

    a.start();
    assert.equal(await cluster.settled(), b);
    await Promise.all([craft(), b.call("Switchover")]);
    await untilCarrying("4 torch");
    await ada.say("still here");
    await ada.page.getByText("Ada still here").waitFor();

    assert.equal(await ada.page.evaluate(() => session.client.self), ada.entity);
    assert.match(await cluster.ctl("get", `${ada.entity}`, "Bag"), /"torch":4,"wall":4,"wood":7/);
    assert.deepEqual(ada.errors, []);
  },
});
