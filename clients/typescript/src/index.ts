export type { Unsubscribe } from "./callbacks.js";
export type { Client, Status } from "./client.js";
export { connect, ConnectError } from "./connect.js";
export type { AnyGame, Entity, GameTypes, Verdict } from "./game.js";
export type { Interpolation, InterpolationOptions } from "./interpolation.js";
export type { ConnectOptions } from "./options.js";
export type { Prediction, PredictionOptions, Steps } from "./prediction.js";
export type { CloseReason, Socket, SocketClass } from "./socket.js";
