import { call } from "../api.js";
import { systemColour } from "../colours.js";
import { byId, element, rebuild, setMessage, setText } from "../dom.js";
import { formatCountWithNoun } from "../format.js";
import { poll } from "../poll.js";
import { arrow, connectedSets, layOut, nodeSize } from "./layout.js";

const graph = byId("schedule-graph");
const notice = byId("schedule-notice");

/** @type {SystemInfo[]} */
let systems = [];
let selected = "";

/** @param {Dependency} dependency */
function explain({ system, cause, type }) {
  const reasons = {
    CAUSE_DATA_FLOW: `which writes ${type}`,
    CAUSE_EXPLICIT_ORDER: "by an explicit order",
    CAUSE_WHOLE_WORLD: "since a system that takes the whole world goes last",
    CAUSE_LOAD_ORDER: "whose plugin was loaded first",
  };
  return `waits for ${system}, ${reasons[cause]}`;
}

/** @param {SystemInfo} system */
function describe({
  name,
  plugin,
  reads,
  writes,
  dependencies,
  everyTicks,
  enabled,
  failures,
  lastFailure,
}) {
  const listed = (/** @type {string} */ verb, /** @type {string[]} */ names) =>
    names.length > 0 &&
    `${verb} ${names.map((each) => (each === "*" ? "the whole world" : each)).join(", ")}`;
  return [
    `${name} (${plugin})`,
    !enabled && "disabled",
    failures !== "0" &&
      `failed ${formatCountWithNoun(failures, "time", "times")}, last with: ${lastFailure}`,
    everyTicks > 1 && `every ${everyTicks} ticks`,
    listed("reads", reads),
    listed("writes", writes),
    ...dependencies.map(explain),
  ]
    .filter(Boolean)
    .join(" · ");
}

function showSelected() {
  const system = systems.find(({ name }) => name === selected);
  const hint =
    "Phases run from top to bottom. An arrow leads to a system that must wait. Choose one to see why.";
  setText(byId("schedule-detail"), system ? describe(system) : systems.length > 0 ? hint : "");
  for (const button of graph.querySelectorAll("button"))
    button.ariaPressed = String(button.value === selected);
  for (const path of graph.querySelectorAll("path")) {
    path.classList.toggle("chosen", path.dataset.from === selected || path.dataset.to === selected);
  }
}

/** @param {SystemInfo} system @param {{x: number, y: number}} place */
function buttonOf({ name, enabled, failures }, { x, y }) {
  const note = failures !== "0" ? "failed" : enabled ? "" : "off";
  const onclick = () => {
    selected = selected === name ? "" : name;
    showSelected();
  };
  const button = element("button", {
    className: `system ${note}`,
    value: name,
    title: name,
    onclick,
  });
  button.append(element("span", {}, name), element("small", {}, note));
  const box = {
    left: `${x}px`,
    top: `${y}px`,
    width: `${nodeSize.width}px`,
    height: `${nodeSize.height}px`,
  };
  Object.assign(button.style, box, { borderLeftColor: systemColour(name) });
  return button;
}

/** @param {SystemInfo[]} members */
function diagramOf(members) {
  const { positions, width, height } = layOut(members);
  const arrows = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const diagram = element("div", { className: "diagram" }, arrows);
  Object.assign(diagram.style, { width: `${width}px`, height: `${height}px` });
  for (const system of members) {
    const to = positions.get(system.name) ?? { x: 0, y: 0 };
    diagram.append(buttonOf(system, to));
    for (const other of system.after) {
      const from = positions.get(other);
      if (!from) continue;
      const path = arrows.appendChild(
        document.createElementNS("http://www.w3.org/2000/svg", "path"),
      );
      path.setAttribute("d", arrow(from, to));
      Object.assign(path.dataset, { from: other, to: system.name });
    }
  }
  return diagram;
}

/** @param {string} phase */
function phaseOf(phase) {
  const diagrams = connectedSets(systems.filter((system) => system.phase === phase)).map(diagramOf);
  return element(
    "section",
    { className: "phase" },
    element("h2", {}, phase),
    element("div", {}, ...diagrams),
  );
}

async function refresh() {
  ({ systems } = await call("GetSchedule"));
  const shape = systems.map(({ name, phase, after, enabled, failures }) => [
    name,
    phase,
    after,
    enabled,
    failures === "0",
  ]);
  rebuild(graph, shape, () => [...new Set(systems.map(({ phase }) => phase))].map(phaseOf));
  showSelected();
  setMessage(notice, systems.length === 0 ? "This world has no systems. Plugins bring them." : "");
  return 1000;
}

export function startSchedule() {
  poll(byId("schedule"), notice, refresh);
}
