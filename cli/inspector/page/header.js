// The header shows the daemon's status, and has the buttons to pause, resume and step.

import { call, codeOf, errorMessage } from "./api.js";
import { byId, typedById, setMessage, setText } from "./dom.js";
import { formatCount } from "./format.js";
import { repeat } from "./poll.js";
import { publish, subscribe, refreshStatus, world } from "./world.js";

const pause = typedById("pause", HTMLButtonElement);
const step = typedById("step", HTMLButtonElement);
let target = "";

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

function showState() {
  const { status } = world;
  const state = !status ? "Offline" : status.paused ? "Paused" : "Running";
  setText(byId("state"), state);
  if (document.body.dataset.state !== state) document.body.dataset.state = state;
  pause.disabled = !status;
  step.disabled = !status?.paused;
  if (status) showFigures(status);
}

async function refresh() {
  try {
    target ||= await call("Target");
    setText(byId("target"), target);
    await refreshStatus();
    const failure = world.status?.dataDirectory?.journalFailure;
    const reason = failure ? `its journal cannot be written: ${failure}` : world.status?.crash;
    setMessage(byId("outage"), reason && `The world is paused, as ${reason}`);
    return 250;
  } catch (error) {
    showState();
    setMessage(byId("outage"), outageMessage(error));
    return 500;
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
  subscribe(["write"], repeat(refresh));
  pause.addEventListener("click", () => command(world.status?.paused ? "Resume" : "Pause"));
  step.addEventListener("click", () => command("Step"));
}
