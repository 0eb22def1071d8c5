// Clients pay each other while a cluster suffers every fault, in an order that a seed gives.
//   SEED=7 ROUNDS=3 COORDINATOR=kubernetes node history.test.js

import assert from "node:assert/strict";
import { test } from "node:test";

import { root, run } from "../players/harness/index.js";
import { seededRandom, shuffled } from "../players/harness/random.js";
import { makeAccess } from "./harness/access.js";
import { Cluster } from "./harness/cluster.js";
import { startEtcd, startKubernetes } from "./harness/coordinators.js";
import { networkFaults, processFaults } from "./harness/faults.js";
import { enterOwnNetwork, loopback, Namespaces } from "./harness/network.js";
import { checkHistory } from "./harness/serial_model.js";
import { balancesAt, sendTransfer, Transfers } from "./harness/transfers.js";

const { SEED = "1", ROUNDS = "1", COORDINATOR = "etcd" } = process.env;
const startCoordinator = { etcd: startEtcd, kubernetes: startKubernetes }[COORDINATOR];
assert.ok(startCoordinator, "COORDINATOR is etcd or kubernetes");
// Nothing can be fetched from within the namespace.
if (COORDINATOR === "kubernetes") await run(`${root}/scripts/setup`, ["cluster"]);
const noNamespaces = await enterOwnNetwork();

/** The accounts are so few and poor that verdicts depend on the order. */
const bank = ["--plugin", "bank", "--set", "bank.accounts=5", "--set", "bank.gold=100"];

/** All three start at once, so they also race to found the cluster. */
async function startThree(t, network) {
  const [first, ...machines] = network?.machines ?? Array(4).fill(loopback);
  const cluster = await Cluster.create(t, startCoordinator, first);
  const access = network && (await makeAccess(t, machines));
  // That lets etcd go without TLS. The members' link is verified all the same.
  const flags = network ? [...bank, "--insecure"] : bank;
  for (const machine of machines) cluster.add(flags, { machine, access }).start();
  return cluster;
}

async function inflictFaults(cluster, network, transfers) {
  const { t, coordinator, members } = cluster;
  const random = seededRandom(`faults ${SEED}`);
  const faults = Object.entries({ ...processFaults, ...(network && networkFaults) });
  const progress = (at) => transfers.progress(at);
  for (const [name, fault] of shuffled(Array(Number(ROUNDS)).fill(faults).flat(), random)) {
    await progress();
    const leader = await cluster.settled(members);
    const others = members.filter((member) => member !== leader);
    t.diagnostic(`${new Date().toISOString()} ${leader.name} leads, and ${name}`);
    await fault({ network, coordinator, leader, standbys: shuffled(others, random), progress });
    await network?.heal();
    for (const member of members) member.running ? member.thaw() : member.start();
  }
  await progress();
}

/** The checker must object to each way in which the cluster could have broken this history. */
function checkTheChecker(history, opening, closing) {
  const paid = history.find(({ verdict, from, to }) => /ACCEPTED/.test(verdict) && from !== to);
  const direct = history.filter(({ repeated }) => !repeated);
  const replacing = (old, ...others) => history.flatMap((one) => (one === old ? others : one));
  for (const [spoiled, complaint] of [
    [replacing(paid), /no order|closing/],
    [replacing(paid, paid, { ...paid }), /no order|closing/],
    [
      replacing(paid, { ...paid, verdict: "OUTCOME_CANCELLED not enough gold" }),
      /no order|closing/,
    ],
    [replacing(paid, { ...paid, began: Infinity }), /overtook/],
    [replacing(direct[1], { ...direct[1], member: "another" }), /two leaders/],
  ]) {
    assert.throws(() => checkHistory(spoiled, opening, closing), complaint);
  }
}

test(`with ${COORDINATOR}, no acknowledged transfer is lost or doubled`, async (t) => {
  const network = noNamespaces ? undefined : await Namespaces.create(t, 4);
  const cluster = await startThree(t, network);
  await cluster.explain(async ({ members }) => {
    const opening = await balancesAt(await cluster.settled(members));
    const random = seededRandom(`transfers ${SEED}`);
    const transfers = new Transfers(t, members, Object.keys(opening), random);
    await inflictFaults(cluster, network, transfers);
    await transfers.finish();

    const { history } = transfers;
    const leader = await cluster.settled(members);
    const closing = await balancesAt(leader);
    checkHistory(history, opening, closing);
    checkTheChecker(history, opening, closing);
    // Even a refused transfer that was lost shows here, as it gets a new stamp.
    for (const transfer of history) {
      const { stamp, verdict } = await sendTransfer(leader, transfer);
      assert.deepEqual([stamp.revision, verdict], [transfer.stamp.revision, transfer.verdict]);
    }
    await cluster.assertSameWorld();
    t.diagnostic(`${history.length} transfers in ${(await leader.view()).epoch} epochs`);
  });
});

// Root can make them, except in a container that forbids it.
const required = process.env.REQUIRE_TEST_TOOLS && process.getuid() === 0;
test("the faults included partitions", { skip: !required && noNamespaces }, () =>
  assert.equal(noNamespaces, undefined),
);
