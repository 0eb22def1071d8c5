import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";

import { scratchFolder } from "../../players/harness/index.js";
import { makeCertificate } from "../../players/harness/port.js";

/**
 * Makes what members need beyond loopback: a certificate that is its own authority, and tokens.
 * It gives each file by its flag, and the `ca` and the admin's `token` for a client.
 */
export async function makeAccess(t, machines) {
  const folder = await scratchFolder(t);
  const hosts = machines.map(({ host }) => host);
  const { cert } = await makeCertificate(folder, hosts);
  const [admin, standby] = [randomUUID(), randomUUID()];
  const secret = { mode: 0o600 };
  await writeFile(`${folder}/tokens`, `admin ${admin}\nstandby ${standby}\n`, secret);
  await writeFile(`${folder}/standby.token`, `${standby}\n`, secret);
  return {
    ca: cert,
    token: admin,
    files: {
      "--tls-cert": `${folder}/made.crt`,
      "--tls-key": `${folder}/made.key`,
      "--cluster-ca": `${folder}/made.crt`,
      "--tokens-file": `${folder}/tokens`,
      "--cluster-token-file": `${folder}/standby.token`,
    },
  };
}
