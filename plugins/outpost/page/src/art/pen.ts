// All art is drawn with these few shapes, in a square from (0, 0) to (1, 1).

export type Fill = string | CanvasGradient;

export class Pen {
  constructor(readonly context: CanvasRenderingContext2D) {}

  box(fill: Fill, x: number, y: number, width: number, height: number, radius = 0): void {
    this.fill(fill, (path) => path.roundRect(x, y, width, height, radius));
  }

  oval(fill: Fill, x: number, y: number, radius: number, radiusDown = radius): void {
    this.fill(fill, (path) => path.ellipse(x, y, radius, radiusDown, 0, 0, 2 * Math.PI));
  }

  /** Both take the points as x, y, x, y and so on. */
  polygon(fill: Fill, ...points: number[]): void {
    this.fill(fill, (path) => trace(path, points));
  }
  line(color: string, width: number, ...points: number[]): void {
    const style = { strokeStyle: color, lineWidth: width, lineCap: "round", lineJoin: "round" };
    Object.assign(this.context, style).beginPath();
    trace(this.context, points);
    this.context.stroke();
  }

  /** A round patch of a colour, given as "red green blue", which fades towards its edge. */
  glow(rgb: string, x: number, y: number, radius: number): void {
    const gradient = this.context.createRadialGradient(x, y, 0, x, y, radius);
    gradient.addColorStop(0, `rgb(${rgb} / 1)`);
    gradient.addColorStop(0.45, `rgb(${rgb} / 0.75)`);
    gradient.addColorStop(0.8, `rgb(${rgb} / 0.15)`);
    gradient.addColorStop(1, `rgb(${rgb} / 0)`);
    this.oval(gradient, x, y, radius);
  }

  shadow(y: number, radius: number): void {
    this.oval("#10281c40", 0.5, y, radius, radius * 0.35);
  }

  fill(fill: Fill, outline: (path: CanvasPath) => void): void {
    this.context.fillStyle = fill;
    this.context.beginPath();
    outline(this.context);
    this.context.fill();
  }
}

function trace(path: CanvasPath, points: number[]): void {
  for (let i = 0; i < points.length; i += 2) path.lineTo(points[i]!, points[i + 1]!);
}

export function newCanvas(width: number, height = width): CanvasRenderingContext2D {
  return Object.assign(document.createElement("canvas"), { width, height }).getContext("2d")!;
}

export function picture(pixels: number, draw: (pen: Pen) => void): HTMLCanvasElement {
  const context = newCanvas(pixels);
  context.scale(pixels, pixels);
  draw(new Pen(context));
  return context.canvas;
}

/** Returns numbers from 0 to 1, which are the same for the same seed. */
export function seededRandom(seed: number): () => number {
  return () => {
    seed = Math.imul(seed ^ (seed >>> 15), 0x2c1b3c6d) + 0x297a2d39;
    seed = Math.imul(seed ^ (seed >>> 13), 0x85ebca6b);
    return (seed >>> 8) / 2 ** 24;
  };
}
