// The URL's fragment holds the page's key and what the page shows, so that reload and Back work.
// Browsers never send a fragment.

/** @param {string} name */
export const fromUrl = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/** An empty value removes its name. @param {Record<string, string>} changes */
function urlWith(changes) {
  const parameters = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) {
    if (value) parameters.set(name, value);
    else parameters.delete(name);
  }
  return `#${parameters}`;
}

/** @param {Record<string, string>} changes */
const differs = (changes) =>
  Object.entries(changes).some(([name, value]) => fromUrl(name) !== value);

/** Makes a step that Back undoes, unless nothing changes. @param {Record<string, string>} changes */
export function pushUrl(changes) {
  if (differs(changes)) history.pushState(null, "", urlWith(changes));
}

/** @param {Record<string, string>} changes */
export function replaceUrl(changes) {
  if (differs(changes)) history.replaceState(null, "", urlWith(changes));
}

/** Listens for Back, Forward and edits of the URL. @param {() => void} listener */
export const onNavigation = (listener) => addEventListener("popstate", listener);
