// Refusals, announcements and the state of the connection.

import type { Status, Verdict } from "@orrery/client";

import type { Session } from "../session.js";
import { byId } from "./dom.js";

export function flash(id: string, text: string, duration: number): void {
  byId(id).textContent = text;
  byId(id).animate([{ opacity: 1 }, { opacity: 1, offset: 0.8 }, { opacity: 0 }], duration);
}

/** Shows the game's reason if it refuses the input. Resolves to whether it was accepted. */
export async function report(verdict: Promise<Verdict>): Promise<boolean> {
  const { outcome, reason } = await verdict;
  if (outcome !== "accepted") flash("refusal", reason, 2200);
  return outcome === "accepted";
}

export function showConnection(status: Status, reason = ""): void {
  document.body.dataset.status = status;
  byId("connection").textContent = {
    connected: "Online",
    reconnecting: "Connection lost. Reconnecting…",
    closed: `Disconnected: ${reason}. Reload to play.`,
  }[status];
}

export function showNotices({ client }: Session): void {
  showConnection(client.status);
  client.onStatus((status, cause) => showConnection(status, cause?.reason));
  client.onEvent("Announced", ({ text }) => flash("announcement", text, 4000));
  client.onEnter("Dead", (entity) => {
    if (entity === client.self) flash("announcement", "You fell, and lost half your bag", 5000);
  });
}
