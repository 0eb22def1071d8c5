/** Maps between the world, whose y points up, and CSS pixels. */
export class Camera {
  /** The world position at the centre of the view. */
  x = 0;
  y = 0;
  /** The number of pixels per world unit. */
  scale = 1;

  /** @param {{width: number, height: number}} size */
  constructor(size) {
    this.size = size;
  }

  /** @param {number} x @param {number} y */
  toScreen(x, y) {
    return [
      this.size.width / 2 + (x - this.x) * this.scale,
      this.size.height / 2 - (y - this.y) * this.scale,
    ];
  }

  /** @param {number} left @param {number} top */
  toWorld(left, top) {
    return [
      this.x + (left - this.size.width / 2) / this.scale,
      this.y - (top - this.size.height / 2) / this.scale,
    ];
  }

  /** Moves the world by the given number of pixels. @param {number} right @param {number} down */
  pan(right, down) {
    this.x -= right / this.scale;
    this.y += down / this.scale;
  }

  /** Zooms, and keeps the world position under the given pixel in place. @param {number} factor */
  zoom(factor, left = this.size.width / 2, top = this.size.height / 2) {
    const [x, y] = this.toWorld(left, top);
    this.#setScale(this.scale * factor);
    const [movedLeft, movedTop] = this.toScreen(x, y);
    this.pan(left - movedLeft, top - movedTop);
  }

  /** @param {Extent} xs @param {Extent} ys */
  fit(xs, ys) {
    this.x = xs[0] / 2 + xs[1] / 2;
    this.y = ys[0] / 2 + ys[1] / 2;
    const scale = Math.min(this.size.width / (xs[1] - xs[0]), this.size.height / (ys[1] - ys[0]));
    this.#setScale(Number.isFinite(scale) ? scale * 0.86 : 10);
  }

  /** @param {Extent} xs @param {Extent} ys */
  contains(xs, ys) {
    const [left, top] = this.toScreen(xs[0], ys[1]);
    const [right, bottom] = this.toScreen(xs[1], ys[0]);
    return left >= 0 && top >= 0 && right <= this.size.width && bottom <= this.size.height;
  }

  /**
   * Returns a grid that covers the view plus a margin, so that a drag shows no empty edge. Cells
   * are aligned to multiples of their size, so that panning does not change which entity represents
   * a cell.
   * @returns {Grid}
   */
  grid() {
    const [margin, maxCells] = [32, 120_000];
    const [width, height] = [this.size.width + 2 * margin, this.size.height + 2 * margin];
    const pixels = Math.max(2, Math.ceil(Math.sqrt((width * height) / maxCells)));
    const cell = pixels / this.scale;
    const [x, y] = this.toWorld(-margin, this.size.height + margin);
    return {
      x: Math.floor(x / cell) * cell,
      y: Math.floor(y / cell) * cell,
      cell,
      columns: Math.ceil(width / pixels),
      rows: Math.ceil(height / pixels),
    };
  }

  /**
   * Clamps the scale to the range in which a double can tell one pixel from the next.
   * @param {number} scale
   */
  #setScale(scale) {
    const maxScale = 1e11 / Math.max(1e3, Math.abs(this.x), Math.abs(this.y));
    this.scale = Math.min(Math.max(scale, 1e-300), maxScale);
  }
}
