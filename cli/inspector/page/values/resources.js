import { call } from "../api.js";
import { byId, setMessage } from "../dom.js";
import { poll } from "../poll.js";
import { subscribe, typesOf, update } from "../world.js";
import { Cards } from "./card.js";

const notice = byId("resources-notice");
const cards = new Cards(byId("resources-cards"));

async function refresh() {
  const types = typesOf("KIND_RESOURCE");
  const { resources } = await call("Get", { resources: types.map(({ name }) => name) });
  cards.show(
    types.map((type) => ({
      type,
      value: resources[type.name],
      set: (field, value) => update({ resources: { [type.name]: { [field]: value } } }),
    })),
  );
  setMessage(notice, types.length === 0 ? "This world has no resources." : "");
  return 250;
}

export function startResources() {
  subscribe(["write"], poll(byId("resources"), notice, refresh));
}
