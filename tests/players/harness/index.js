export * from "./daemon.js";
export * from "./player.js";
export * from "./proxy.js";
export * from "./raw_connection.js";
export * from "./waiting.js";
export * from "./worlds.js";
