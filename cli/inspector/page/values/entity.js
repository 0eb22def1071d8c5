import { call, errorMessage } from "../api.js";
import { byId, typedById, rebuild, setMessage } from "../dom.js";
import { formatCount } from "../format.js";
import { poll } from "../poll.js";
import { showPanel } from "../tabs.js";
import { publish, components, subscribe, select, typesOf, update, world } from "../world.js";
import { Cards } from "./card.js";
import { parseId } from "./fields.js";
import { pathsOfType, readValues } from "./read.js";

/** @import { CardModel } from "./card.js" */

const maxRelations = 100;
const idInput = typedById("entity-id", HTMLInputElement);
const addType = typedById("entity-add-type", HTMLSelectElement);
const addTarget = typedById("entity-add-target", HTMLInputElement);
const notice = byId("entity-notice");
let wake = () => {};
const cards = new Cards(byId("entity-cards"), () => wake());

/** @param {Entity} entity @returns {CardModel[]} */
function componentsOf({ id, components: values }) {
  const models = components().filter(({ name }) => values.has(name));
  return models.map((type) => ({
    type,
    cells: values.get(type.name) ?? {},
    set: (value, expect) => update({ entities: [id], set: { [type.name]: value }, expect }),
    remove: () => update({ entities: [id], remove: [type.name] }),
  }));
}

/** @param {Entity} entity @returns {CardModel[]} */
function relationsOf({ id, relations }) {
  return relations.flatMap(({ type: name, target, cells }) => {
    const type = world.types.get(name);
    if (!type) return [];
    /** @type {CardModel["set"]} */
    const set = (value, expect) =>
      update({ entities: [id], amend: [{ type: name, target, value }], expect });
    const remove = () => update({ entities: [id], unrelate: [{ type: name, target }] });
    return [{ type, target, cells, set, remove }];
  });
}

/** @param {string} id @param {Row[]} rows @returns {Entity} */
function entityOf(id, rows) {
  const own = rows.filter(({ type, target }) => type && !target);
  const relations = rows
    .filter(({ target }) => target)
    .sort((a, b) => a.type.localeCompare(b.type, "en"));
  return {
    id,
    components: new Map(own.map(({ type, cells }) => [type, cells])),
    relations: relations.slice(0, maxRelations),
  };
}

const addingRelation = () => world.types.get(addType.value)?.kind === "KIND_RELATION";

function updateTargetInput() {
  addTarget.hidden = addTarget.disabled = !addingRelation();
  typedById("entity-add-button", HTMLButtonElement).disabled = addType.value === "";
}

/** @param {Entity} entity */
function updateAddOptions(entity) {
  const missing = components().filter(({ name }) => !entity.components.has(name));
  const names = [...missing, ...typesOf("KIND_RELATION")].map(({ name }) => name);
  const chosen = addType.value;
  rebuild(addType, names, () => [
    new Option("Component or relation", ""),
    ...names.map((name) => new Option(name, name, false, name === chosen)),
  ]);
  byId("entity-add").hidden = names.length === 0;
  updateTargetInput();
}

/**
 * Relating again would give the relation its defaults, so one that exists is refused.
 * @param {string} id @param {string} type @param {string} target
 */
async function relate(id, type, target) {
  const selector = { entities: { ids: [id] }, related: [{ type, target }] };
  if ((await call("Query", { selector })).matched !== "0")
    throw new Error(`it has the relation ${type} to ${target} already`);
  await update({ entities: [id], relate: [{ type, target }] });
}

/** @param {SubmitEvent} event */
async function add(event) {
  event.preventDefault();
  const problem = byId("entity-add-problem");
  const [id, type, isRelation] = [world.selectedId, addType.value, addingRelation()];
  // The choice is used up at once, so that a second press adds nothing.
  addType.value = "";
  updateTargetInput();
  try {
    if (isRelation) await relate(id, type, parseId(addTarget.value));
    else await update({ entities: [id], set: { [type]: {} } });
    setMessage(problem);
  } catch (error) {
    addType.value ||= type;
    updateTargetInput();
    setMessage(problem, errorMessage(error));
  }
}

/** @param {Entity} entity @param {number} relations how many it has @param {string} problem */
function show(entity, relations, problem) {
  world.selectedEntity = entity;
  const models = [...componentsOf(entity), ...relationsOf(entity)];
  cards.show(models);
  updateAddOptions(entity);
  if (problem) setMessage(notice, problem);
  else if (relations > maxRelations)
    setMessage(notice, `Showing ${maxRelations} of ${formatCount(relations)} relations.`);
  else setMessage(notice, models.length === 0 ? "It has no components." : "");
  publish("selectedEntity");
}

/** @param {string} why */
function showEmpty(why) {
  world.selectedEntity = undefined;
  cards.show([]);
  byId("entity-add").hidden = true;
  setMessage(byId("entity-add-problem"));
  setMessage(notice, why);
  publish("selectedEntity");
}

async function refresh() {
  const id = world.selectedId;
  if (!id) return Infinity;
  const { windows } = cards;
  const { writes } = world;
  const types = [...components(), ...typesOf("KIND_RELATION")];
  const paths = types.flatMap((type) => pathsOfType(type, windows));
  const read = await readValues("entity", { paths, ids: [id], relations: true, windows });
  if (id !== world.selectedId || writes !== world.writes) return 0;
  if (!read.rows.some(({ type }) => type === "")) {
    showEmpty(`Entity ${id} is not alive.`);
    return Infinity;
  }
  show(entityOf(id, read.rows), read.relations, read.problem);
  return Math.max(200, read.restMs);
}

function selectionChanged() {
  idInput.value = world.selectedId;
  showEmpty(world.selectedId ? "" : "Click an entity on the map or in a query, or enter its id.");
  if (world.selectedId) showPanel("entity");
}

/** @param {SubmitEvent} event */
function selectTyped(event) {
  event.preventDefault();
  try {
    select(idInput.value.trim() && parseId(idInput.value));
  } catch (error) {
    const typed = idInput.value;
    select("");
    idInput.value = typed;
    showEmpty(errorMessage(error));
  }
}

export function startEntity() {
  subscribe(["selection"], selectionChanged);
  wake = poll(byId("entity"), notice, refresh);
  subscribe(["write", "selection"], wake);
  byId("entity-form").addEventListener("submit", selectTyped);
  byId("entity-add").addEventListener("submit", add);
  addType.addEventListener("change", updateTargetInput);
}
