import { beacon, centerOf, distance, type TileMap } from "../map.js";
import type { Cell, TileName } from "../types.js";
import { type Pen, seededRandom } from "./pen.js";

/** For the minimap, and for the chips that fly from a blow. */
export const tileColors: Record<TileName, string> = {
  grass: "#74ad55",
  water: "#3b8fc2",
  beacon: "#ffd257",
  bush: "#d8475b",
  tree: "#2f7445",
  rock: "#8d929e",
  ore: "#e9a05b",
  torch: "#ffb347",
  door: "#a9713c",
  wall: "#e3d5b5",
  turret: "#58c7e8",
  gate: "#4aa8ff",
};

/** What a tile's painter knows of its place. */
export interface Place {
  random: () => number;
  /** Says whether the tile at this offset is one of these. */
  is: (x: number, y: number, ...tiles: TileName[]) => boolean;
}

/** Fills a square that is inset and rounded wherever it does not join a neighbour. */
function blob(pen: Pen, { is }: Place, kin: TileName[], fill: string, inset: number, foot = inset) {
  const [north, east] = [is(0, -1, ...kin), is(1, 0, ...kin)];
  const [south, west] = [is(0, 1, ...kin), is(-1, 0, ...kin)];
  const [left, top] = [west ? 0 : inset, north ? 0 : inset];
  const [right, bottom] = [east ? 1 : 1 - inset, south ? 1 : 1 - foot];
  const joined = [north || west, north || east, south || east, south || west];
  const radii = joined.map((square) => (square ? 0 : kin.includes("wall") ? 0.06 : 0.3));
  pen.fill(fill, (path) => path.roundRect(left, top, right - left, bottom - top, radii));
}

function grass(pen: Pen, { random }: Place, cell: Cell): void {
  const lush = Math.sin(cell.x * 0.45 + Math.sin(cell.y * 0.3) * 2) + Math.sin(cell.y * 0.5);
  pen.box(`hsl(${98 + lush * 2.5} 37% ${50 - lush * 1.2 + random() * 0.8}%)`, 0, 0, 1, 1);
  const [x, y] = [0.2 + random() * 0.6, 0.25 + random() * 0.6];
  if (distance(centerOf(cell), beacon) < 2.9) {
    for (let i = 0; i < 4; i++) {
      const stone = `hsl(40 20% ${61 + random() * 8}%)`;
      pen.box(stone, 0.03 + (i % 2) / 2, 0.03 + (i >> 1) / 2, 0.44, 0.44, 0.1);
    }
  } else if (random() < 0.4) {
    pen.line("#3f7d3c70", 0.04, x - 0.08, y - 0.1, x - 0.03, y, x, y - 0.14, x + 0.04, y);
  } else if (random() < 0.12) {
    pen.oval(random() < 0.5 ? "#fdf6e3" : "#f7c5dd", x, y, 0.06);
    pen.oval("#f2b63c", x, y, 0.025);
  }
}

function rock(pen: Pen, place: Place): void {
  blob(pen, place, ["rock", "ore"], "#585c6c", 0.02);
  blob(pen, place, ["rock", "ore"], "#adb2bd", 0.05, 0.3);
  blob(pen, place, ["rock", "ore"], `hsl(222 8% ${57 + place.random() * 3}%)`, 0.11, 0.35);
  for (const color of ["#a3a8b3", "#7b808e"]) {
    const [x, y] = [0.15 + place.random() * 0.4, 0.2 + place.random() * 0.3];
    pen.polygon(color, x, y, x + 0.12, y - 0.08, x + 0.3, y - 0.02, x + 0.24, y + 0.1, x, y + 0.1);
  }
}

export function gem(pen: Pen, dark: string, light: string, x: number, y: number, size: number) {
  pen.polygon(dark, x, y - size, x + size * 0.7, y, x, y + size, x - size * 0.7, y);
  pen.polygon(light, x, y - size, x, y + size, x - size * 0.7, y);
}

export const tilePainters: Record<TileName, (pen: Pen, place: Place) => void> = {
  grass() {},
  water(pen, place) {
    blob(pen, place, ["water"], "#e0d29b", 0);
    blob(pen, place, ["water"], "#9bd6e6", 0.1);
    blob(pen, place, ["water"], tileColors.water, 0.17);
    for (const [x, y] of [
      [0, 0],
      [0, 1],
      [1, 0],
      [1, 1],
    ] as const) {
      // Where land touches only a corner, the shore turns inwards.
      if (place.is(2 * x - 1, 2 * y - 1, "water")) continue;
      if (!place.is(2 * x - 1, 0, "water") || !place.is(0, 2 * y - 1, "water")) continue;
      pen.box("#9bd6e6", x * 0.83, y * 0.83, 0.17, 0.17);
      pen.box("#e0d29b", x * 0.9, y * 0.9, 0.1, 0.1);
    }
    const [x, y] = [0.3 + place.random() * 0.2, 0.3 + place.random() * 0.4];
    if (place.random() < 0.35) pen.line("#7cc0e2", 0.04, x, y, x + 0.1, y - 0.04, x + 0.2, y);
  },
  // Its crystal floats above this, in scene/actors.ts.
  beacon(pen) {
    pen.oval("#4b4a5e", 0.5, 0.6, 0.49, 0.38);
    pen.oval("#7d7b92", 0.5, 0.48, 0.49, 0.36);
    pen.oval("#f3bd4e", 0.5, 0.47, 0.33, 0.23);
    pen.oval("#fff0b8", 0.5, 0.47, 0.22, 0.14);
  },
  bush(pen) {
    pen.shadow(0.76, 0.34);
    pen.oval("#37803f", 0.5, 0.58, 0.33, 0.22);
    pen.oval("#4c9c4b", 0.48, 0.46, 0.22, 0.19);
    for (const x of [0.32, 0.5, 0.68]) pen.oval("#e23c56", x, x === 0.5 ? 0.42 : 0.58, 0.06);
  },
  tree(pen, { random }) {
    const hue = random() < 0.12 ? 35 + random() * 25 : 120 + random() * 35;
    const leaves = (light: number) =>
      hue < 90 ? `hsl(${hue} 62% ${light + 12}%)` : `hsl(${hue} 42% ${light}%)`;
    pen.shadow(0.87, 0.36);
    pen.box("#6d4528", 0.42, 0.6, 0.16, 0.31, 0.04);
    pen.oval(leaves(25), 0.29, 0.5, 0.26, 0.23);
    pen.oval(leaves(25), 0.71, 0.5, 0.26, 0.23);
    pen.oval(leaves(31), 0.5, 0.34, 0.37, 0.32);
    pen.oval(leaves(39), 0.42, 0.24, 0.19, 0.14);
  },
  rock,
  ore(pen, place) {
    rock(pen, place);
    gem(pen, "#c9702e", "#ffc078", 0.3, 0.4, 0.16);
    gem(pen, "#c9702e", "#ffc078", 0.58, 0.26, 0.13);
    gem(pen, "#c9702e", "#ffc078", 0.7, 0.53, 0.12);
  },
  torch(pen) {
    pen.shadow(0.87, 0.16);
    pen.line("#6d4528", 0.1, 0.5, 0.85, 0.5, 0.45);
    pen.polygon("#ff7a2e", 0.35, 0.33, 0.52, 0.05, 0.65, 0.33);
    pen.oval("#ff7a2e", 0.5, 0.35, 0.15);
    pen.oval("#ffe27a", 0.5, 0.36, 0.08, 0.1);
  },
  door(pen) {
    pen.box("#5d3a1e", 0.03, 0.06, 0.94, 0.9, 0.08);
    for (const x of [0.09, 0.37, 0.65]) pen.box("#b57a40", x, 0.11, 0.26, 0.76, 0.03);
    for (const y of [0.24, 0.66]) pen.box("#494654", 0.06, y, 0.88, 0.08);
    pen.oval("#ffd257", 0.77, 0.49, 0.05);
  },
  wall(pen, place) {
    const kin: TileName[] = ["wall", "door"];
    blob(pen, place, kin, "#8f7d5e", 0.03);
    blob(pen, place, kin, "#dccdaa", 0.03, 0.3);
    pen.line("#b7a580", 0.03, 0.05, 0.36, 0.95, 0.36);
    pen.line("#b7a580", 0.03, 0.34, 0.06, 0.34, 0.36, 0.66, 0.36, 0.66, 0.68);
    if (place.is(0, 1, ...kin)) pen.line("#b7a580", 0.03, 0.05, 0.7, 0.95, 0.7);
  },
  turret(pen) {
    pen.shadow(0.85, 0.42);
    pen.polygon("#565a6e", 0.16, 0.88, 0.27, 0.4, 0.73, 0.4, 0.84, 0.88);
    pen.box("#c98a48", 0.2, 0.64, 0.6, 0.08);
    pen.oval("#8e94aa", 0.5, 0.42, 0.32, 0.15);
    gem(pen, "#2fa3d0", "#b5f0ff", 0.5, 0.25, 0.23);
  },
  // Its arch stands on this, in scene/gate.ts.
  gate(pen) {
    pen.box("#585c6c", 0, 0.3, 1, 0.7, 0.1);
    pen.box("#adb2bd", 0, 0.3, 1, 0.58, 0.1);
    pen.oval("#9fe0ff", 0.5, 0.6, 0.36, 0.18);
  },
};

export function paintCell(pen: Pen, map: TileMap, cell: Cell): void {
  const place: Place = {
    random: seededRandom(cell.y * 4099 + cell.x),
    is: (x, y, ...tiles) => tiles.includes(map.tileAt({ x: cell.x + x, y: cell.y + y })),
  };
  grass(pen, place, cell);
  if (place.is(0, -1, "wall", "rock", "ore") && !place.is(0, 0, "water")) {
    pen.box("#10281c26", 0, 0, 1, 0.1);
  }
  tilePainters[map.tileAt(cell)](pen, place);

  const wear = map.wearAt(cell);
  if (wear > 0) pen.line("#1c1712b0", 0.05, 0.5, 0.15, 0.42, 0.33, 0.55, 0.46, 0.48, 0.62);
  if (wear > 45) pen.line("#1c1712b0", 0.05, 0.2, 0.45, 0.42, 0.33, 0.55, 0.46, 0.8, 0.38);
}
