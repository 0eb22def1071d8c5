import { byId } from "../dom.js";

/** @import { Camera } from "./camera.js" */
/**
 * @typedef {object} Handlers
 * @property {() => void} moved
 * @property {() => void} fit
 * @property {(left: number, top: number, radius: number) => void} pick
 * @property {(pointer?: {left: number, top: number}) => void} hover
 */

/** A press that moves less than this many pixels is a click. */
const dragThreshold = 4;
export const pickRadius = 10;

/** @param {HTMLElement} canvas @param {Camera} camera @param {Handlers} handlers */
function handlePointer(canvas, camera, handlers) {
  /** @type {{left: number, top: number, dragged: boolean} | undefined} */
  let press;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    press = { left: event.offsetX, top: event.offsetY, dragged: false };
  });
  canvas.addEventListener("pointermove", ({ offsetX: left, offsetY: top }) => {
    if (!press) return handlers.hover({ left, top });
    if (!press.dragged && Math.hypot(left - press.left, top - press.top) < dragThreshold) return;
    camera.pan(left - press.left, top - press.top);
    press = { left, top, dragged: true };
    handlers.moved();
  });
  canvas.addEventListener("pointerup", () => {
    if (press && !press.dragged) handlers.pick(press.left, press.top, pickRadius);
  });
  canvas.addEventListener("lostpointercapture", () => (press = undefined));
  canvas.addEventListener("pointerleave", () => handlers.hover());
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
      // A touchpad pinch arrives as small wheel steps with Ctrl held.
      camera.zoom(2 ** (-pixels / (event.ctrlKey ? 100 : 400)), event.offsetX, event.offsetY);
      handlers.moved();
    },
    { passive: false },
  );
}

/** @param {HTMLElement} canvas @param {Camera} camera @param {Handlers} handlers */
export function startGestures(canvas, camera, handlers) {
  handlePointer(canvas, camera, handlers);
  const move = (/** @type {() => void} */ change) => () => {
    change();
    handlers.moved();
  };
  const zoomIn = move(() => camera.zoom(1.5));
  const zoomOut = move(() => camera.zoom(1 / 1.5));
  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ArrowLeft: move(() => camera.pan(48, 0)),
    ArrowRight: move(() => camera.pan(-48, 0)),
    ArrowUp: move(() => camera.pan(0, 48)),
    ArrowDown: move(() => camera.pan(0, -48)),
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    0: handlers.fit,
    Enter: () => handlers.pick(camera.size.width / 2, camera.size.height / 2, Infinity),
  };
  canvas.addEventListener("keydown", (event) => {
    const action = keys[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  byId("map-in").addEventListener("click", zoomIn);
  byId("map-out").addEventListener("click", zoomOut);
  byId("map-fit").addEventListener("click", handlers.fit);
}
