import { hueOf } from "../art/figures.js";
import type { Session } from "../session.js";
import { byId, element, onKey, onSubmit } from "./dom.js";
import { report } from "./notices.js";

export function showChat({ client }: Session): void {
  const lines = byId("lines");
  client.onEvent("Said", ({ name, text, world }) => {
    // <bdi> keeps right-to-left text from reordering what is around it.
    const speaker = element("bdi", {}, name);
    speaker.style.color = `hsl(${hueOf(name)} 85% 78%)`;
    const origin = world ? [element("small", {}, world), " "] : [];
    lines.append(element("li", {}, ...origin, speaker, " ", element("bdi", {}, text)));
    if (lines.children.length > 6) lines.firstChild!.remove();
  });

  const input = byId<HTMLInputElement>("message");
  onKey("Enter", () => input.focus());
  addEventListener("keydown", ({ code }) => code === "Escape" && input.blur());
  onSubmit("chat", () => {
    if (input.value.trim()) void report(client.send("Say", { text: input.value.trim() }));
    input.value = "";
  });
}
