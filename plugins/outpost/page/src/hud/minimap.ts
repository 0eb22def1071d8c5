import { newCanvas, Pen } from "../art/pen.js";
import { tileColors } from "../art/tiles.js";
import { gate, mapSize } from "../map.js";
import type { Session } from "../session.js";
import { byId } from "./dom.js";

export function showMinimap({ client, map }: Session): void {
  const tiles = new Pen(newCanvas(mapSize));
  map.onEach((cell) => tiles.box(tileColors[map.tileAt(cell)], cell.x, cell.y, 1, 1));

  const canvas = byId<HTMLCanvasElement>("minimap");
  const pen = new Pen(canvas.getContext("2d")!);
  pen.context.scale(canvas.width / mapSize, canvas.height / mapSize);
  pen.context.imageSmoothingEnabled = false;
  setInterval(() => {
    pen.context.drawImage(tiles.context.canvas, 0, 0);
    if (client.resource("Gate")?.to) {
      pen.oval("#14121f", gate.x, gate.y, 2.4, 3);
      pen.oval(tileColors.gate, gate.x, gate.y, 1.8, 2.4);
      pen.oval("#fff", gate.x, gate.y, 0.7, 1.2);
    }
    for (const entity of client.all("Health").keys()) {
      const { x, y } = client.get(entity, "Position")!.at;
      const color = client.get(entity, "Monster") ? "#ff3355" : "#fff";
      pen.oval("#14121f", x, y, 1.3);
      pen.oval(entity === client.self ? "#ffd257" : color, x, y, 0.9);
    }
  }, 250);
}
