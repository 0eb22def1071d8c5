import { errorMessage } from "./api.js";
import { setMessage } from "./dom.js";
import { subscribe, world } from "./world.js";

/**
 * Runs `task` repeatedly while the page is visible, one run at a time. The task returns the delay
 * in milliseconds before its next run. Returns a function that ends the delay early.
 * @param {() => Promise<number>} task
 */
export function repeat(task) {
  let woken = false;
  let endDelay = () => {};
  const wake = () => {
    woken = true;
    endDelay();
  };
  document.addEventListener("visibilitychange", wake);
  queueMicrotask(async () => {
    for (;;) {
      woken = false;
      const delay = document.hidden ? Infinity : await task();
      if (woken) continue;
      await new Promise((resolve) => {
        const timer = delay === Infinity ? undefined : setTimeout(resolve, delay);
        endDelay = () => resolve(clearTimeout(timer));
      });
    }
  });
  return wake;
}

/**
 * Repeats a panel's task only while the panel is visible and the daemon is reachable, so that a
 * hidden panel costs the daemon nothing. Errors are shown in `notice`.
 * @param {HTMLElement} panel @param {HTMLElement} notice @param {() => Promise<number>} task
 */
export function poll(panel, notice, task) {
  let idle = true;
  const wake = repeat(async () => {
    idle = !world.status || panel.offsetParent === null;
    if (idle) return Infinity;
    try {
      return await task();
    } catch (error) {
      setMessage(notice, errorMessage(error));
      return 1000;
    }
  });
  subscribe(["status"], () => idle && wake());
  subscribe(["types"], wake);
  panel.addEventListener("shown", wake);
  return wake;
}
