// Which world the player is in, and the way to the other.

import type { Session } from "../session.js";
import { byId } from "./dom.js";
import { flash } from "./notices.js";

export function showGate(session: Session): void {
  const { client } = session;
  let hasTravelled = false;
  client.onMove(() => (hasTravelled = true));
  client.onResource("Gate", (gate) => {
    if (!gate?.to) return;
    byId("world").textContent = gate.from;
    byId("crossing").textContent = `Crossing to ${gate.to}…`;
    byId("gate-hint").textContent = hasTravelled
      ? ""
      : `The blue gate, east of the beacon, takes you and your bag to ${gate.to}.`;
    if (hasTravelled) flash("announcement", `Welcome to ${gate.from}`, 3000);
  });

  const showTransit = () => document.body.classList.toggle("crossing", session.inTransit);
  showTransit();
  client.onFrame(showTransit);
  client.onMove(showTransit);
  client.onEvent("TurnedBack", ({ reason }) => flash("refusal", reason, 6000));
}
