// What a player needs at a port that is set up for the internet: TLS and a token.

import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";

import { SignJWT } from "jose";
import WebSocket from "ws";

/** Gives the daemon's `flags`, and `tokenOf(account)`, which signs as a login service would. */
export async function makeLogin(folder) {
  const secret = randomBytes(32).toString("hex");
  await writeFile(`${folder}/jwt.secret`, secret, { mode: 0o600 });
  return {
    flags: [
      ...["--players-jwt-secret-file", `${folder}/jwt.secret`],
      ...["--players-jwt-issuer", "login", "--players-jwt-audience", "game"],
    ],
    tokenOf: (account) =>
      new SignJWT({ iss: "login", aud: "game", sub: account })
        .setProtectedHeader({ alg: "HS256" })
        .setExpirationTime("5m")
        .sign(Buffer.from(secret)),
  };
}

/** Gives a class for `connect` that trusts only `ca`, and shows each of its sockets to `onSocket`. */
export const trusting = (ca, onSocket) =>
  class extends WebSocket {
    constructor(url, protocols) {
      super(url, protocols, { ca });
      onSocket(this);
    }
  };
