/**
 * Keeps a canvas matched to its CSS size and the screen's pixel ratio, and redraws it at most once
 * per animation frame.
 */
export class ResponsiveCanvas {
  /** The size is in CSS pixels, as are all drawing coordinates. */
  width = 0;
  height = 0;
  #pending = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(context: CanvasRenderingContext2D) => void} draw
   */
  constructor(canvas, draw, resized = () => {}) {
    this.canvas = canvas;
    this.draw = draw;
    new ResizeObserver(() => {
      if (canvas.clientWidth === 0 || canvas.clientHeight === 0) return;
      this.width = canvas.clientWidth;
      this.height = canvas.clientHeight;
      canvas.width = Math.round(this.width * devicePixelRatio);
      canvas.height = Math.round(this.height * devicePixelRatio);
      resized();
      this.#paint();
    }).observe(canvas);
  }

  invalidate() {
    if (this.#pending) return;
    this.#pending = true;
    requestAnimationFrame(() => {
      this.#pending = false;
      if (this.width > 0) this.#paint();
    });
  }

  #paint() {
    const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    context.setTransform(
      this.canvas.width / this.width,
      0,
      0,
      this.canvas.height / this.height,
      0,
      0,
    );
    context.clearRect(0, 0, this.width, this.height);
    context.font = `11px ${getComputedStyle(this.canvas).fontFamily}`;
    this.draw(context);
  }
}
