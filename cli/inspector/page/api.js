import { fromUrl } from "./url.js";

/**
 * Reports a failed call. Its code is gRPC's name for the status, or NO_KEY, NO_INSPECTOR or
 * REFUSED.
 */
export class CallError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {unknown} error */
export const codeOf = (error) => (error instanceof CallError ? error.code : "");

/** Returns the text that the user is shown for an error. @param {unknown} error */
export function errorMessage(error) {
  const message = error instanceof Error ? error.message : String(error);
  if (codeOf(error) !== "PERMISSION_DENIED") return message;
  return `This token may read the world but not change it: ${message}`;
}

/** @param {Response} response */
async function failureOf(response) {
  const text = await response.text();
  const [, code, message] = /^([A-Z_]+): (.*)$/s.exec(text) ?? [];
  if (response.status === 502 && code) return new CallError(code, message || code);
  return new CallError(response.status === 401 ? "NO_KEY" : "REFUSED", text);
}

/** @param {string} method @param {object} request */
export async function post(method, request) {
  const key = /^\w*/.exec(fromUrl("key"))?.[0] ?? "";
  const response = await fetch(`api/${method}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "Inspector-Key": key },
    body: JSON.stringify(request),
  }).catch(() => {
    throw new CallError("NO_INSPECTOR", "orreryctl ui is not answering");
  });
  if (!response.ok) throw await failureOf(response);
  return response;
}

/**
 * @template {keyof Responses} Method
 * @param {Method} method
 * @returns {Promise<Responses[Method]>}
 */
export async function call(method, request = {}) {
  return (await post(method, request)).json();
}
