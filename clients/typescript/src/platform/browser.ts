import type { SocketClass } from "../socket.js";

export const defaultSocketClass = (): SocketClass => WebSocket;

/** Each server gets a secret of its own, so that none can pose as the guest to another. */
export function defaultGuestSecret(url: URL): string {
  const key = `orrery.guest.${url.host}`;
  const bytes = crypto.getRandomValues(new Uint8Array(24));
  const fresh = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  try {
    const stored = localStorage.getItem(key);
    if (stored) return stored;
    localStorage.setItem(key, fresh);
  } catch {
    // Storage is blocked or full, so the guest lasts as long as the page.
  }
  return fresh;
}
