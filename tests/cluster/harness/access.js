import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";

import { scratchFolder } from "../../players/harness/index.js";
import { makeCertificate } from "../../players/harness/port.js";

const roles = ["reader", "gateway", "admin", "standby", "world"];

/**
 * Makes what daemons need beyond loopback: a certificate that is its own authority, and a token of
 * each role. It gives each file by its flag, the `tokens` by role, and the `ca` and the admin's
 * `token` for a client. The daemons' `peers` are "cluster" or "worlds".
 */
export async function makeAccess(t, machines, peers = "cluster") {
  const folder = await scratchFolder(t);
  const hosts = machines.map(({ host }) => host);
  const { cert } = await makeCertificate(folder, hosts);
  const tokens = Object.fromEntries(roles.map((role) => [role, randomUUID()]));
  const write = (name, text) => writeFile(`${folder}/${name}`, text, { mode: 0o600 });
  await write("tokens", roles.map((role) => `${role} ${tokens[role]}\n`).join(""));
  await write("peer.token", `${tokens[peers === "cluster" ? "standby" : "world"]}\n`);
  return {
    tokens,
    ca: cert,
    token: tokens.admin,
    files: {
      "--tls-cert": `${folder}/made.crt`,
      "--tls-key": `${folder}/made.key`,
      "--tokens-file": `${folder}/tokens`,
      [`--${peers}-ca`]: `${folder}/made.crt`,
      [`--${peers}-token-file`]: `${folder}/peer.token`,
    },
  };
}
