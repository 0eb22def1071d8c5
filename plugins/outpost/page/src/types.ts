// The plugin's types, with names for the nested ones.

import {
  type Catalog,
  type Dig,
  type Offer,
  type Position,
  Tile as Tiles,
} from "./game.generated.js";

export * from "./game.generated.js";

export type Vec2 = Position["at"];
export type Cell = Dig["cell"];
export type Stack = Offer["gives"];
export type Item = Catalog["items"][number];

/** The page knows a tile by its name, which for one that is built is also its item's. */
export type TileName = keyof typeof Tiles;
export const tileNames = Object.keys(Tiles) as TileName[];
