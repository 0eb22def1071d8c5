import { connect } from "@orrery/client";

import { Controls } from "./controls.js";
import { showBag } from "./hud/bag.js";
import { showChat } from "./hud/chat.js";
import { showGate } from "./hud/gate.js";
import { showGuide } from "./hud/guide.js";
import { showMinimap } from "./hud/minimap.js";
import { showConnection, showNotices } from "./hud/notices.js";
import { showStatus } from "./hud/status.js";
import { showTrade } from "./hud/trade.js";
import { Scene } from "./scene/scene.js";
import { Session } from "./session.js";
import type { Game } from "./types.js";

async function play(): Promise<void> {
  const scene = await Scene.create();
  // The daemon that serves the page is the game's, and it names the other members of its cluster.
  // Each is shown the player's identity, so they must never come from the page's own URL.
  const members = (await (await fetch("members.json")).json()) as string[];
  // With no token, the player is a guest.
  const client = await connect<Game>([location.origin, ...members]);
  // `?raw` turns off prediction and interpolation, to show what they do.
  const session = new Session(client, !new URLSearchParams(location.search).has("raw"));
  const controls = new Controls(session, scene.canvas, (point) => scene.toWorld(point));

  scene.show(session, controls);
  showNotices(session);
  showStatus(session);
  showMinimap(session);
  showBag(session, controls);
  showChat(session);
  showTrade(session);
  showGuide(session);
  showGate(session);
  // For the browser's console, and for tests.
  Object.assign(window, { session, scene });
}

play().catch((error: Error) => showConnection("closed", error.message));
