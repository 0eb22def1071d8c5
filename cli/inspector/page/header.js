// The header shows the daemon's status, and has the buttons to pause, resume and step.

import { call, codeOf, errorMessage } from "./api.js";
import { byId, typedById, setMessage, setText } from "./dom.js";
import { formatCount } from "./format.js";
import { repeat } from "./poll.js";
import { publish, subscribe, refreshStatus, world } from "./world.js";

const pause = typedById("pause", HTMLButtonElement);
const step = typedById("step", HTMLButtonElement);
let target = "";

/** A frozen daemon keeps its connections open, so only the time without an answer shows it. */
const patienceMs = 1500;

/** @param {unknown} error */
function outageMessage(error) {
  const cause = errorMessage(error);
  switch (codeOf(error)) {
    case "NO_KEY":
      return `This page is locked: ${cause}.`;
    case "NO_INSPECTOR":
      return `${cause}. Start it again, and open the URL that it prints.`;
    case "UNAUTHENTICATED":
      return `The daemon at ${target} wants a valid token, which orreryctl takes by --token-file (${cause}).`;
    default:
      return `No answer from the daemon at ${target}. Trying again. (${cause})`;
  }
}

/** @param {Status} status */
function showFigures(status) {
  const plugins = status.plugins.map(({ name, version }) => `${name} ${version}`.trim());
  setText(byId("plugins"), plugins.join(", ") || "no plugins");
  setText(byId("tick"), formatCount(status.stamp.tick));
  setText(byId("entities"), formatCount(status.entities));
  setText(byId("rate"), `${status.tickRate} Hz`);
  setText(byId("workers"), String(status.workers));
  setText(byId("memory"), `${formatCount(Math.round(Number(status.residentBytes) / 2 ** 20))} MiB`);
  setText(pause, status.paused ? "Resume" : "Pause");
}

/** Says why the world is paused, briefly and then in full. @param {Status | undefined} status */
function pauseReason(status) {
  if (!status?.paused) return [];
  const { journalFailure, readOnly } = status.dataDirectory ?? {};
  if (journalFailure) return ["by the disk", `its journal cannot be written: ${journalFailure}`];
  if (status.crash) return ["by a crash", status.crash];
  if (readOnly) return ["by a replay", "it replays a past tick, and writes nothing"];
  return ["by an operator"];
}

/** @param {string} state */
function setState(state, why = "") {
  setText(byId("state"), state);
  setText(byId("state-why"), why);
  if (document.body.dataset.state !== state) document.body.dataset.state = state;
}

function showRestart() {
  if (!world.restarted) return;
  const time = new Date().toLocaleTimeString();
  const tick = formatCount(world.status?.stamp.tick ?? 0);
  setText(
    byId("restart-text"),
    `The daemon restarted, or another took over. This page noticed at ${time}, at tick ${tick}.`,
  );
  byId("restart").hidden = false;
}

function showState() {
  const { status } = world;
  setState(!status ? "Offline" : status.paused ? "Paused" : "Running", pauseReason(status)[0]);
  pause.disabled = !status;
  step.disabled = !status?.paused;
  if (status) showFigures(status);
}

async function refresh() {
  const started = performance.now();
  const silence = setInterval(() => {
    const seconds = Math.round((performance.now() - started) / 1000);
    if (world.status) setState("No answer", `for ${seconds} s`);
  }, patienceMs);
  try {
    target ||= await call("Target");
    setText(byId("target"), target);
    await refreshStatus();
    const [, reason] = pauseReason(world.status);
    setMessage(byId("outage"), reason && `The world is paused, as ${reason}`);
    return 250;
  } catch (error) {
    showState();
    setMessage(byId("outage"), outageMessage(error));
    return 500;
  } finally {
    clearInterval(silence);
  }
}

let errorTimer = 0;

/** @param {"Pause" | "Resume" | "Step"} method */
async function command(method) {
  clearTimeout(errorTimer);
  try {
    await call(method);
    setMessage(byId("refusal"));
    publish("write");
  } catch (error) {
    setMessage(byId("refusal"), errorMessage(error));
    errorTimer = setTimeout(() => setMessage(byId("refusal")), 10_000);
  }
}

export function startHeader() {
  subscribe(["status"], showState);
  subscribe(["restart"], showRestart);
  byId("restart-dismiss").addEventListener("click", () => (byId("restart").hidden = true));
  subscribe(["write"], repeat(refresh));
  pause.addEventListener("click", () => command(world.status?.paused ? "Resume" : "Pause"));
  step.addEventListener("click", () => command("Step"));
}
