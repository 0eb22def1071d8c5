// The gate is a stone arch, with a swirl that turns in it.

import type { Pen } from "./pen.js";
import { gem } from "./tiles.js";

function archway(pen: Pen, fill: string, radius: number, foot: number): void {
  pen.fill(fill, (path) =>
    path.roundRect(
      0.5 - radius,
      0.46 - radius,
      2 * radius,
      foot - 0.46 + radius,
      [1, 1, 0, 0].map((round) => round * radius),
    ),
  );
}

export function arch(pen: Pen): void {
  pen.shadow(0.87, 0.44);
  archway(pen, "#585c6c", 0.37, 0.9);
  archway(pen, "#adb2bd", 0.345, 0.86);
  for (let i = 0; i <= 5; i++) {
    const [x, y] = [Math.cos((i * Math.PI) / 5), -Math.sin((i * Math.PI) / 5)];
    pen.line("#7b808e", 0.015, 0.5 + 0.2 * x, 0.46 + 0.2 * y, 0.5 + 0.34 * x, 0.46 + 0.34 * y);
  }
  for (const y of [0.6, 0.73]) pen.line("#7b808e", 0.015, 0.16, y, 0.84, y);
  archway(pen, "#585c6c", 0.25, 0.9);
  archway(pen, "#2c63c9", 0.23, 0.9);
  pen.glow("127 212 255", 0.5, 0.56, 0.27);
  gem(pen, "#2fa3d0", "#b5f0ff", 0.5, 0.13, 0.1);
}

export function swirl(pen: Pen): void {
  for (let arm = 0; arm < 3; arm++) {
    const points = Array.from({ length: 24 }, (_, i) => {
      const angle = (arm * 2 * Math.PI) / 3 + i / 6;
      return [0.5 + 0.02 * i * Math.cos(angle), 0.5 + 0.02 * i * Math.sin(angle)];
    });
    pen.line("#eafaffb0", 0.06, ...points.flat());
  }
  pen.glow("255 255 255", 0.5, 0.5, 0.22);
}
