// Starts the worlds "north" and "south", which know of each other.

import { startDaemon } from "./daemon.js";
import { startProxy } from "./proxy.js";

/**
 * `flagsOf(name)` gives each daemon's own flags. The north reaches the south through `link`,
 * a proxy that a test can stall.
 */
export async function startTwoWorlds(t, flagsOf) {
  const start = async (name, other, address) => {
    const names = ["--world-name", name, "--worlds", `${other}=${address}`];
    return startDaemon(t, [...(await flagsOf(name)), ...names]);
  };
  // The proxy also gives the south an address before it has started.
  const link = await startProxy(t, undefined);
  const north = await start("north", "south", new URL(link.url).host);
  const south = await start("south", "north", north.addresses.grpc);
  link.daemon = { url: `ws://${south.addresses.grpc}` };
  return { north, south, link };
}
