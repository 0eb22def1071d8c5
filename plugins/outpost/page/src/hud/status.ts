// The siege, the leaderboard, and the player's name, score and health.

import type { Session } from "../session.js";
import { byId, element, onSubmit } from "./dom.js";
import { report } from "./notices.js";

export function showStatus(session: Session): void {
  const { client } = session;
  client.onResource("Siege", (siege) => {
    if (!siege) return;
    document.body.classList.toggle("night", siege.night);
    byId("day").textContent = `${siege.night ? "Night" : "Day"} ${siege.day}`;
    byId("countdown").textContent = `${siege.night ? "dawn" : "night"} in ${siege.seconds_left} s`;
    byId("record").textContent = `Record: ${siege.record} night${siege.record === 1 ? "" : "s"}`;
    byId<HTMLProgressElement>("beacon").value = siege.beacon;
  });

  client.onResource("Leaderboard", (board) => {
    const rows = (board?.leaders ?? []).map(({ name, points, bot }) => {
      const className = bot ? "bot" : name === session.nameOf(client.self) ? "own" : "";
      return element("li", { className }, element("bdi", {}, name), element("b", {}, `${points}`));
    });
    byId("leaders").replaceChildren(...rows);
  });

  const name = byId<HTMLInputElement>("name");
  const showName = () => (name.value = session.nameOf(client.self));
  client.onEnter("Name", (entity) => entity === client.self && showName());
  onSubmit("rename", async () => {
    if (!(await report(client.send("Rename", { name: name.value.trim() })))) showName();
  });
  name.addEventListener("focus", () => name.select());

  const showOwn = (): void => {
    const health = client.get(client.self, "Health");
    if (health) Object.assign(byId("health"), { max: health.max, value: health.current });
    byId("score").textContent = `${client.get(client.self, "Score")?.points ?? 0} points`;
  };
  client.onEnter("Score", showOwn);
  client.onChange("Health", showOwn);
  client.onChange("Score", showOwn);
}
