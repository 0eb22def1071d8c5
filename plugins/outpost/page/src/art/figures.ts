// Characters and monsters. Each faces east.

import { Species } from "../types.js";
import { type Pen, seededRandom } from "./pen.js";

function randomFor(name: string): () => number {
  return seededRandom(
    [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)!) | 0, 17),
  );
}

/** None is the green of grass, or the purple of a monster. */
const hues = [0, 14, 28, 44, 175, 196, 212, 229, 338];

/** A character's looks follow from its name. */
export const hueOf = (name: string): number => hues[Math.floor(randomFor(name)() * hues.length)]!;

export function settler(pen: Pen, name: string): void {
  const cloth = (light: number) => `hsl(${hueOf(name)} 68% ${light}%)`;
  const skin = ["#f6d0a8", "#e0ac7e", "#b07a50"][hueOf(name) % 3]!;
  for (const x of [0.35, 0.53]) pen.box("#3b2d2a", x, 0.78, 0.13, 0.15, 0.04);
  pen.box("#7a5230", 0.2, 0.5, 0.18, 0.26, 0.06);
  pen.box(cloth(50), 0.3, 0.47, 0.41, 0.37, 0.12);
  pen.box("#3b2d2a", 0.3, 0.71, 0.41, 0.05);
  pen.oval(cloth(40), 0.49, 0.32, 0.25, 0.24);
  pen.polygon(cloth(40), 0.17, 0.12, 0.5, 0.08, 0.28, 0.36);
  pen.oval(skin, 0.55, 0.35, 0.17, 0.16);
  for (const x of [0.52, 0.64]) pen.oval("#2a2030", x, 0.34, 0.025, 0.04);
  pen.oval(skin, 0.72, 0.66, 0.06);
}

export function gravestone(pen: Pen): void {
  pen.box("#a3a8b3", 0.28, 0.35, 0.44, 0.57, 0.16);
  pen.line("#585c6c", 0.06, 0.5, 0.48, 0.5, 0.76, 0.5, 0.57, 0.41, 0.57, 0.59, 0.57);
}

function eyes(pen: Pen, color: string, y: number): void {
  pen.polygon(color, 0.4, y - 0.06, 0.55, y, 0.52, y + 0.07, 0.42, y + 0.06);
  pen.polygon(color, 0.76, y - 0.06, 0.61, y, 0.64, y + 0.07, 0.74, y + 0.06);
}

export const monsters: Record<Species, (pen: Pen) => void> = {
  [Species.crawler](pen) {
    for (const x of [0.12, 0.33, 0.67, 0.88]) {
      pen.line("#3d1f63", 0.07, 0.5, 0.66, x, 0.68, x, 0.9);
    }
    pen.oval("#7a3fc4", 0.5, 0.58, 0.33, 0.27);
    pen.oval("#a673ea", 0.42, 0.43, 0.14, 0.07);
    eyes(pen, "#fff06a", 0.56);
    pen.polygon("#fff", 0.48, 0.71, 0.53, 0.82, 0.58, 0.71, 0.63, 0.82, 0.68, 0.71);
  },
  [Species.runner](pen) {
    for (const x of [0.3, 0.62]) pen.line("#7c1c30", 0.07, x + 0.06, 0.7, x, 0.9);
    pen.line("#d83a52", 0.07, 0.3, 0.66, 0.1, 0.58, 0.07, 0.4);
    pen.polygon("#a82540", 0.34, 0.5, 0.36, 0.17, 0.56, 0.42, 0.79, 0.17, 0.8, 0.52);
    pen.oval("#ea4a60", 0.54, 0.58, 0.29, 0.21);
    eyes(pen, "#fff", 0.55);
  },
  [Species.brute](pen) {
    for (const x of [0.27, 0.55]) pen.box("#1f4a4d", x, 0.72, 0.18, 0.21, 0.05);
    pen.polygon("#f1e6c8", 0.24, 0.34, 0.2, 0.04, 0.52, 0.34, 0.84, 0.04, 0.78, 0.34);
    pen.box("#2f8079", 0.18, 0.2, 0.66, 0.6, 0.22);
    for (const x of [0.13, 0.88]) pen.oval("#3fa093", x, 0.64, 0.11, 0.15);
    eyes(pen, "#ff9a3c", 0.38);
    pen.box("#15292e", 0.42, 0.55, 0.32, 0.1, 0.04);
    for (const x of [0.44, 0.65]) pen.polygon("#fff", x, 0.65, x + 0.035, 0.5, x + 0.07, 0.65);
  },
};
