import { call, codeOf, errorMessage } from "../api.js";
import { byId, typedById, rebuild, setMessage } from "../dom.js";
import { formatCount } from "../format.js";
import { poll } from "../poll.js";
import { showPanel } from "../tabs.js";
import { publish, components, subscribe, select, typesOf, update, world } from "../world.js";
import { Cards } from "./card.js";
import { parseId, valueAt } from "./fields.js";

/** @import { CardModel } from "./card.js" */

const maxRelations = 100;
const idInput = typedById("entity-id", HTMLInputElement);
const addType = typedById("entity-add-type", HTMLSelectElement);
const addTarget = typedById("entity-add-target", HTMLInputElement);
const notice = byId("entity-notice");
const cards = new Cards(byId("entity-cards"));

/** @param {Entity} entity @returns {CardModel[]} */
function componentsOf({ id, components: values }) {
  const models = components().filter(({ name }) => Object.hasOwn(values, name));
  return models.map((type) => ({
    type,
    value: values[type.name],
    set: (field, value) => update({ entities: [id], set: { [type.name]: { [field]: value } } }),
    remove: () => update({ entities: [id], remove: [type.name] }),
  }));
}

/** @param {Entity} entity @returns {CardModel[]} */
function relationsOf({ id, relations }) {
  return relations.slice(0, maxRelations).flatMap(({ type: name, target, value = {} }) => {
    const type = world.types.get(name);
    if (!type) return [];
    /** `relate` replaces the whole value. @type {CardModel["set"]} */
    const set = (field, changed) => {
      const whole = type.fields.map((each) => [
        each.name,
        each.name === field ? changed : valueAt(value, each.name),
      ]);
      return update({
        entities: [id],
        relate: [{ type: name, target, value: Object.fromEntries(whole) }],
      });
    };
    const remove = () => update({ entities: [id], unrelate: [{ type: name, target }] });
    return [{ type, target, value, set, remove }];
  });
}

const addingRelation = () => world.types.get(addType.value)?.kind === "KIND_RELATION";

function updateTargetInput() {
  addTarget.hidden = addTarget.disabled = !addingRelation();
}

/** @param {Entity} entity */
function updateAddOptions(entity) {
  const missing = components().filter(({ name }) => !Object.hasOwn(entity.components, name));
  const names = [...missing, ...typesOf("KIND_RELATION")].map(({ name }) => name);
  const chosen = addType.value;
  rebuild(addType, names, () =>
    names.map((name) => new Option(name, name, false, name === chosen)),
  );
  byId("entity-add").hidden = names.length === 0;
  updateTargetInput();
}

/** @param {SubmitEvent} event */
async function add(event) {
  event.preventDefault();
  const problem = byId("entity-add-problem");
  try {
    const change = addingRelation()
      ? { relate: [{ type: addType.value, target: parseId(addTarget.value) }] }
      : { set: { [addType.value]: {} } };
    await update({ entities: [world.selectedId], ...change });
    setMessage(problem);
  } catch (error) {
    setMessage(problem, errorMessage(error));
  }
}

/** @param {Entity} entity */
function show(entity) {
  world.selectedEntity = entity;
  const models = [...componentsOf(entity), ...relationsOf(entity)];
  cards.show(models);
  updateAddOptions(entity);
  const { length } = entity.relations;
  if (length > maxRelations)
    setMessage(notice, `Showing ${maxRelations} of ${formatCount(length)} relations.`);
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
  try {
    const { entities } = await call("Get", { entities: [id] });
    if (id === world.selectedId) show(entities[0]);
    return 200;
  } catch (error) {
    if (codeOf(error) !== "NOT_FOUND") throw error;
    if (id === world.selectedId) showEmpty(`Entity ${id} is not alive.`);
    return Infinity;
  }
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
    world.selectedId = "";
    showEmpty(errorMessage(error));
  }
}

export function startEntity() {
  subscribe(["selection"], selectionChanged);
  subscribe(["write"], poll(byId("entity"), notice, refresh));
  byId("entity-form").addEventListener("submit", selectTyped);
  byId("entity-add").addEventListener("submit", add);
  addType.addEventListener("change", updateTargetInput);
}
