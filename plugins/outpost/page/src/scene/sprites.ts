// The scene is laid out in tiles, so every size here is too.

import { Sprite, Text, Texture } from "pixi.js";

import { type Pen, picture } from "../art/pen.js";

export const textureOf = (draw: (pen: Pen) => void): Texture => Texture.from(picture(96, draw));

export const spriteOf = (texture: Texture, size: number): Sprite =>
  new Sprite({ texture, anchor: 0.5, width: size, height: size });

/** `Text` draws its string as it is. `HTMLText` would let a player inject markup. */
export function labelOf(text: string, fill: string, fontSize = 24): Text {
  const stroke = { color: "#14121f", width: 6, join: "round" } as const;
  const wrap = { wordWrap: true, wordWrapWidth: 460, breakWords: true, align: "center" } as const;
  const font = { fontFamily: "system-ui, sans-serif", fontSize, fontWeight: "bold" } as const;
  const style = { ...font, ...wrap, fill, stroke };
  return new Text({ text, style, anchor: { x: 0.5, y: 1 }, scale: 1 / 88, resolution: 1 });
}
