import { randomBytes } from "node:crypto";
import NodeWebSocket from "ws";

import type { SocketClass } from "../socket.js";

export const defaultSocketClass = (): SocketClass => globalThis.WebSocket ?? NodeWebSocket;

export const defaultGuestSecret: (url: URL) => string = () => randomBytes(24).toString("hex");
