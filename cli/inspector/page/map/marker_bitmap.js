/** @import { Camera } from "./camera.js" */
/** @import { Frame } from "./frame.js" */

/** Returns the alpha of each pixel in the square around a disc. @param {number} radius */
function discMask(radius) {
  const side = Math.round(2 * radius);
  const alphas = new Uint8Array(side * side).map((_, at) => {
    const distance = Math.hypot(
      (at % side) + 0.5 - side / 2,
      Math.floor(at / side) + 0.5 - side / 2,
    );
    return 255 * Math.min(1, Math.max(0, side / 2 + 0.55 - distance));
  });
  return { side, alphas };
}

/**
 * Renders a frame's markers into a bitmap. A pan or zoom only moves the bitmap until the next frame
 * arrives, so its cost does not depend on the world. Pixels are written directly, which is fast
 * without a GPU.
 */
export class MarkerBitmap {
  #canvas = document.createElement("canvas");
  #image = new ImageData(1, 1);
  /** @type {Grid | undefined} */
  #grid;

  /** @param {Frame} frame @param {(marker: number) => number} colourOf @param {number} cellPixels in CSS */
  paint(frame, colourOf, cellPixels) {
    const { columns, rows } = (this.#grid = frame.grid);
    const density = Math.min(2, Math.ceil(devicePixelRatio));
    const scale = Math.round(cellPixels) * density;
    const [width, height] = [columns * scale, rows * scale];
    const pixels = this.#blank(width, height);

    const spacing = Math.sqrt((width * height) / Math.max(1, frame.entitiesInGrid));
    const { side, alphas } = discMask(Math.min(4.5 * density, Math.max(scale / 2, spacing / 6)));
    // When nearly every cell has a marker, markers snap to their cells, because the gaps would only
    // be noise.
    const snap = frame.entitiesInGrid > columns * rows;
    for (let marker = 0; marker < frame.markerCount; ++marker) {
      const column = snap ? Math.floor(frame.column(marker)) + 0.5 : frame.column(marker);
      const row = snap ? Math.floor(frame.row(marker)) + 0.5 : frame.row(marker);
      const left = Math.round(column * scale - side / 2);
      const top = Math.round(height - row * scale - side / 2);
      if (left < 0 || top < 0 || left + side > width || top + side > height) continue;
      const colour = colourOf(marker);
      for (let y = 0, at = top * width + left; y < side; ++y, at += width) {
        for (let x = 0; x < side; ++x) {
          const alpha = snap ? 255 : alphas[y * side + x];
          if (alpha >= pixels[at + x] >>> 24) pixels[at + x] = colour | (alpha << 24);
        }
      }
    }
    this.#canvas.getContext("2d")?.putImageData(this.#image, 0, 0);
  }

  clear() {
    this.#grid = undefined;
  }

  /** @param {CanvasRenderingContext2D} context @param {Camera} camera */
  draw(context, camera) {
    if (!this.#grid) return;
    const { x, y, cell, columns, rows } = this.#grid;
    const [left, top] = camera.toScreen(x, y + rows * cell);
    const [width, height] = [columns * cell * camera.scale, rows * cell * camera.scale];
    context.imageSmoothingEnabled = !Number.isInteger(devicePixelRatio);
    context.drawImage(this.#canvas, Math.round(left), Math.round(top), width, height);
  }

  /** @param {number} width @param {number} height */
  #blank(width, height) {
    if (this.#image.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
      Object.assign(this.#canvas, { width, height });
    }
    return new Int32Array(this.#image.data.buffer).fill(0);
  }
}
