/** An entity's id. `0n` is no entity. */
export type Entity = bigint;

/** A game's types by name, as `orreryctl generate typescript` writes them. */
export interface GameTypes {
  /** Relations are here too, each as a map from its targets. */
  components: object;
  resources: object;
  inputs: object;
  /** Only the inputs that have a reply. */
  replies: object;
  events: object;
}

/** Stands in for generated types, and lets any name and value through. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type AnyGame = Record<keyof GameTypes, Record<string, any>>;

export type ComponentName<G extends GameTypes> = keyof G["components"] & string;
export type ResourceName<G extends GameTypes> = keyof G["resources"] & string;
export type InputName<G extends GameTypes> = keyof G["inputs"] & string;
export type EventName<G extends GameTypes> = keyof G["events"] & string;
export type Reply<G extends GameTypes, Name> = Name extends keyof G["replies"]
  ? G["replies"][Name]
  : undefined;

/** What became of an input. */
export type Verdict<R = unknown> =
  | { readonly outcome: "accepted"; readonly reply: R; readonly reason?: undefined }
  | {
      /**
       * - `refused`: the game refused it, and it changed nothing.
       * - `failed`: it made the game throw or crash.
       * - `unread`: no handler or system read it.
       * - `unknown`: it may have applied, but its verdict is lost.
       * - `unsent`: the client could not send it, so it did not apply.
       */
      readonly outcome: "refused" | "failed" | "unread" | "unknown" | "unsent";
      readonly reply?: undefined;
      readonly reason: string;
    };
