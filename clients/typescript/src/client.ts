import type { Unsubscribe } from "./callbacks.js";
import { RenderClock } from "./clock.js";
import { closeCodes, Connection } from "./connection.js";
import type { AnyGame, ComponentName, GameTypes, InputName, Reply, Verdict } from "./game.js";
import { Interpolator, type Interpolation, type InterpolationOptions } from "./interpolation.js";
import type { ConnectOptions } from "./options.js";
import { Input, Outbox, type Basis } from "./outbox.js";
import { Predictor, type Prediction, type PredictionOptions, type Steps } from "./prediction.js";
import { ProtocolError } from "./protocol/bytes.js";
import { FrameDecoder, type Frame } from "./protocol/frames.js";
import type { Layout } from "./protocol/layout.js";
import type { ServerRecord, Welcome } from "./protocol/records.js";
import { Schema } from "./protocol/schema.js";
import { unpack } from "./protocol/unpack.js";
import type { CloseReason } from "./socket.js";
import { WorldView } from "./world_view.js";

export type Status = "connected" | "reconnecting" | "closed";

/** See `Copy.reconnect`. */
const patienceSeconds = 5;

/** One player's session, through any number of connections and worlds. `connect` makes one. */
export class Client<G extends GameTypes = AnyGame> extends WorldView<G> {
  /** Resolves when the client has closed for good. */
  readonly closed: Promise<CloseReason>;
  readonly #connection: Connection;
  readonly #outbox = new Outbox();
  readonly #clock = new RenderClock();
  readonly #interpolators = new Set<Interpolator<unknown>>();
  readonly #predictors = new Set<Predictor<unknown>>();
  #status: Status = "reconnecting";
  #welcome!: Welcome;
  #schema!: Schema;
  /** Is undefined until this connection's `Welcome`. */
  #decoder: FrameDecoder | undefined;
  /** What the latest frame came with. */
  #seen!: Basis & { applied: number; schema: Schema };
  /** The last frame before the copy was left with entities that are not confirmed. */
  #seenBeforeCut!: Basis;
  /** Is true from leaving a world until the first frame of the next. */
  #moving = false;
  /** Events that wait until the caller of `connect` has had the chance to add its callbacks. */
  #heldEvents: [string, unknown, number][] | undefined = [];

  /** @internal */
  constructor(urls: readonly URL[], options: ConnectOptions) {
    super();
    this.closed = new Promise((resolve) =>
      this.onStatus((status, cause) => status === "closed" && resolve(cause!)),
    );
    this.#connection = new Connection(urls, options, {
      resumption: () => ({ stream: this.#outbox.stream, acknowledged: this.#outbox.acknowledged }),
      record: (record) => this.#receive(record),
      interrupted: (cause) => this.#disconnect("reconnecting", cause),
      moved: (cause) => this.#move(cause),
      closed: (cause) => this.#disconnect("closed", cause),
    });
  }

  get status(): Status {
    return this.#status;
  }

  /** The server that the client is connected to, or is trying. */
  get url(): string {
    return this.#connection.url;
  }

  get account(): string {
    return this.#welcome.account;
  }

  /** The world's ticks a second. */
  get tickRate(): number {
    return this.#welcome.tickRate;
  }

  /** How many inputs have no verdict yet. At most 256 can wait. */
  get pending(): number {
    return this.#outbox.inputs.length;
  }

  /** Calls back when a connection is lost or an attempt fails, with the cause, and on recovery. */
  onStatus(callback: (status: Status, cause?: CloseReason) => void): Unsubscribe {
    return this.callbacks.add("status", callback);
  }

  /**
   * Calls back when the player is sent to another world, with that world's URL. The copy has been
   * emptied, and no entity's id means what it did.
   */
  onMove(callback: (url: string) => void): Unsubscribe {
    return this.callbacks.add("move", callback);
  }

  /**
   * Sends an input, which applies at most once, and in order. The promise never rejects, so it may
   * be ignored. A value that does not fit the game's type throws a TypeError at once.
   */
  send<Name extends InputName<G>>(
    type: Name,
    ...[value]: object extends G["inputs"][Name]
      ? [value?: G["inputs"][Name]]
      : [value: G["inputs"][Name]]
  ): Promise<Verdict<Reply<G, Name>>> {
    const input = new Input(this.#schema.input(type), value, this.#seen);
    // A crash may have lost such an entity, and given its id to another.
    if (this.copy.namesUnconfirmed(input.value)) input.basis = this.#seenBeforeCut;
    input.leftBehind = this.#moving;
    this.#outbox.add(input);
    for (const predictor of this.#predictors) predictor.add(input, performance.now());
    return input.settled as Promise<Verdict<Reply<G, Name>>>;
  }

  interpolate<Name extends ComponentName<G>>(
    type: Name,
    options: InterpolationOptions<G["components"][Name]> = {},
  ): Interpolation<G["components"][Name]> {
    const interpolator: Interpolator<unknown> = new Interpolator(
      type,
      this.copy.all(type),
      this.#clock,
      options as InterpolationOptions<unknown>,
      () => this.#interpolators.delete(interpolator),
    );
    this.#interpolators.add(interpolator);
    return interpolator as Interpolation<G["components"][Name]>;
  }

  predict<Name extends ComponentName<G>>(
    type: Name,
    steps: Steps<G["components"][Name], G["inputs"]>,
    options: PredictionOptions = {},
  ): Prediction<G["components"][Name]> {
    const predictor: Predictor<unknown> = new Predictor(
      type,
      steps,
      options,
      (error) => this.callbacks.report(error),
      () => this.#predictors.delete(predictor),
    );
    this.#predictors.add(predictor);
    const now = performance.now();
    for (const input of this.#outbox.inputs) predictor.add(input, now);
    this.#confirm(predictor, now);
    return predictor as Prediction<G["components"][Name]>;
  }

  /** Leaves the game. If the client is connected, its session ends at once. */
  close(): void {
    this.#connection.close({ code: closeCodes.left, reason: "the player left" });
  }

  #receive(record: ServerRecord): void {
    if (record.kind === "heartbeat") return;
    if (record.kind === "welcome") return this.#begin(record);
    if (!this.#decoder) throw new ProtocolError(`a ${record.kind} record came before Welcome`);
    if (record.kind === "frame") return this.#apply(this.#decoder.decode(record.bits));
    if (record.kind === "verdicts") {
      this.#outbox.settle(record);
      for (const predictor of this.#predictors) predictor.replay(performance.now());
      return;
    }
    const type = this.#schema.events[record.type];
    if (!type) throw new ProtocolError("an event's type is not in the schema");
    const value = unpack(type.layout, record.value);
    if (this.#heldEvents) this.#heldEvents.push([type.name, value, record.tick]);
    else this.#emit(type.name, value, record.tick);
  }

  #begin(welcome: Welcome): void {
    if (welcome.schema !== this.#schema?.json) this.#schema = new Schema(welcome.schema);
    this.#welcome = welcome;
    this.#decoder = new FrameDecoder(this.#schema);
    if (this.copy.isConfirmed) this.#seenBeforeCut = this.#seen;
    this.copy.reconnect(patienceSeconds * welcome.tickRate);
    this.#clock.restart(welcome.tickRate, welcome.ticksPerFrame);
    for (const predictor of this.#predictors) predictor.reconnect();
    this.#outbox.connect(welcome, this.#schema, (message) => this.#connection.send(message));
  }

  #apply(frame: Frame): void {
    const now = performance.now();
    const { tick, applied, controlled } = frame;
    const possessed = controlled !== this.self;
    const changes = this.copy.apply(frame);
    this.#seen = { timeline: this.#welcome.timeline, tick, applied, schema: this.#schema };
    this.#moving = false;
    this.announce(changes, tick, controlled);

    this.#clock.observe(frame, now);
    for (const interpolator of this.#interpolators) {
      this.callbacks.call(() =>
        interpolator.update(changes, tick, this.#layoutOf(interpolator.type), now),
      );
    }
    for (const predictor of this.#predictors) {
      if (possessed) predictor.forget();
      this.#confirm(predictor, now);
    }

    if (this.#status !== "connected") {
      this.#status = "connected";
      this.callbacks.queue("status", "connected");
      if (this.#heldEvents) setTimeout(() => this.#releaseEvents());
    }
    this.callbacks.flush();
  }

  #confirm(predictor: Predictor<unknown>, now: number): void {
    const state = this.copy.all(predictor.type).get(this.self);
    predictor.confirm(state, this.#seen.applied, this.#layoutOf(predictor.type), now);
  }

  #layoutOf(type: string): Layout | undefined {
    return this.#seen.schema.types.find(({ name }) => name === type)?.layout;
  }

  #emit(type: string, value: unknown, tick: number): void {
    this.callbacks.queue(`event ${type}`, value, tick);
    this.callbacks.flush();
  }

  #releaseEvents(): void {
    const held = this.#heldEvents ?? [];
    this.#heldEvents = undefined;
    for (const event of held) this.#emit(...event);
  }

  /** `#seen` stays, so that the next world refuses the inputs that are made before its first frame. */
  #move(cause: CloseReason): void {
    // Events name the entities of their own world, so none may come after the move.
    this.#heldEvents &&= [];
    this.#moving = true;
    for (const input of this.#outbox.inputs) input.leftBehind = true;
    for (const predictor of this.#predictors) predictor.clear();
    this.clear();
    this.callbacks.queue("move", this.url);
    this.#disconnect("reconnecting", cause);
  }

  #disconnect(status: Status, cause: CloseReason): void {
    this.#decoder = undefined;
    if (status === "closed") this.#outbox.close();
    else this.#outbox.disconnect();
    this.#status = status;
    this.callbacks.queue("status", status, cause);
    this.callbacks.flush();
  }
}
