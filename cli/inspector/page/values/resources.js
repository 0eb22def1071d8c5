import { byId, setMessage } from "../dom.js";
import { poll } from "../poll.js";
import { subscribe, typesOf, update, world } from "../world.js";
import { Cards } from "./card.js";
import { pathsOfType, readValues } from "./read.js";

const notice = byId("resources-notice");
let wake = () => {};
const cards = new Cards(byId("resources-cards"), () => wake());

async function refresh() {
  const types = typesOf("KIND_RESOURCE");
  if (types.length === 0) {
    cards.show([]);
    setMessage(notice, "This world has no resources.");
    return Infinity;
  }
  const { windows } = cards;
  const { writes } = world;
  const paths = types.flatMap((type) => pathsOfType(type, windows));
  const { rows, problem, restMs } = await readValues("resources", { paths, windows });
  if (writes !== world.writes) return 0;
  const values = new Map(rows.map(({ type, cells }) => [type, cells]));
  cards.show(
    types
      .filter(({ name }) => values.has(name))
      .map((type) => ({
        type,
        cells: values.get(type.name) ?? {},
        set: (value, expect) => update({ resources: { [type.name]: value }, expect }),
      })),
  );
  setMessage(notice, problem);
  return Math.max(250, restMs);
}

export function startResources() {
  wake = poll(byId("resources"), notice, refresh);
  subscribe(["write"], wake);
}
