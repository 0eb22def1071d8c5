import { buildable } from "../map.js";
import { hueOf } from "./figures.js";
import { type Pen, picture } from "./pen.js";
import { gem, tilePainters } from "./tiles.js";

function blade(pen: Pen, steel: string, guard: string): void {
  pen.line("#8a5a30", 0.11, 0.15, 0.85, 0.35, 0.65);
  pen.polygon(steel, 0.28, 0.6, 0.72, 0.14, 0.91, 0.09, 0.86, 0.28, 0.4, 0.72);
  pen.line(guard, 0.09, 0.2, 0.54, 0.46, 0.8);
}

const icons: Record<string, (pen: Pen) => void> = {
  wood(pen) {
    pen.line("#8a5a30", 0.36, 0.3, 0.64, 0.72, 0.38);
    pen.oval("#e5bd82", 0.29, 0.65, 0.18);
    pen.oval("#b98a50", 0.29, 0.65, 0.07);
  },
  stone(pen) {
    pen.polygon("#7b808e", 0.1, 0.62, 0.3, 0.25, 0.68, 0.2, 0.9, 0.55, 0.76, 0.82, 0.26, 0.82);
    pen.polygon("#b3b8c3", 0.1, 0.62, 0.3, 0.25, 0.68, 0.2, 0.62, 0.52);
  },
  iron(pen) {
    pen.polygon("#c9702e", 0.08, 0.76, 0.18, 0.48, 0.82, 0.48, 0.92, 0.76);
    pen.polygon("#ffc078", 0.18, 0.48, 0.3, 0.28, 0.7, 0.28, 0.82, 0.48);
  },
  crystal: (pen) => gem(pen, "#8d4fe0", "#d5b3ff", 0.5, 0.5, 0.42),
  berry(pen) {
    pen.line("#4c9c4b", 0.07, 0.33, 0.55, 0.56, 0.17, 0.68, 0.6);
    pen.oval("#e23c56", 0.32, 0.62, 0.2);
    pen.oval("#f4586f", 0.68, 0.67, 0.2);
  },
  pickaxe(pen) {
    pen.line("#8a5a30", 0.11, 0.18, 0.85, 0.68, 0.3);
    pen.polygon("#c3c8d3", 0.22, 0.14, 0.56, 0.1, 0.8, 0.22, 0.9, 0.46, 0.86, 0.8, 0.64, 0.36);
  },
  sword: (pen) => blade(pen, "#dfe5ee", "#c9702e"),
  starblade: (pen) => blade(pen, "#c79bff", "#ffd257"),
};

/** An item that is new to items.csv gets a plain gem. */
export function icon(item: string): HTMLCanvasElement {
  return picture(64, (pen) => {
    const tile = buildable.find((name) => name === item);
    if (tile) tilePainters[tile](pen, { random: () => 0.5, is: () => false });
    else if (Object.hasOwn(icons, item)) icons[item]!(pen);
    else gem(pen, `hsl(${hueOf(item)} 60% 45%)`, `hsl(${hueOf(item)} 70% 70%)`, 0.5, 0.5, 0.35);
  });
}
