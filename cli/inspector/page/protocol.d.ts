// These declarations describe orreryctl's responses for the type checker. 64-bit integers are
// decimal strings.

type Scalar = string | number | boolean;
/** What the page writes. An empty list or object makes a container, and null removes. */
type NewValue = Scalar | null | [] | Record<string, never>;

interface Stamp {
  timeline: string;
  revision: string;
  tick: string;
  schemaVersion: string;
}

interface Status {
  stamp: Stamp;
  paused: boolean;
  tickRate: number;
  workers: number;
  entities: string;
  residentBytes: string;
  plugins: { name: string; version: string }[];
  crash: string;
  dataDirectory?: { journalFailure: string; readOnly: boolean };
  inputCrashes: { type: string; refused: boolean }[];
  senderCrashes: { sender: string; suspended: boolean }[];
}

interface Field {
  name: string;
  type: string;
  element?: Field;
  length: number;
  key?: Field;
  members: Field[];
  enumeration?: { name: string; kind: string; members: { name: string; value: string }[] };
}

interface Schema {
  name: string;
  kind: string;
  fields: Field[];
}

/** As much of a value as the page shows. Null is an empty optional, or a part that is missing. */
type Outline = Scalar | null | CutText | Branch;

/** A string, or bytes in base64, that is too long to send. */
interface CutText {
  start: string;
}

/** Some parts of a list or an object, by their indices or keys, from the part at `from` on. */
interface Branch {
  size?: number;
  from: number;
  parts: [step: string, part: Outline][];
  /** Set if the parts are those of a window, and not just a preview. */
  open?: boolean;
}

/** The parts to send of a value that is open. With `key`, they start at that key of a map. */
interface PartWindow {
  from: number;
  key?: string;
  count: number;
}

/** One component, relation or resource. An entity also has a row with no type. */
interface Row {
  entity: string;
  /** Empty unless the row is a relation. */
  target: string;
  type: string;
  /** By the name of their column. */
  cells: Record<string, Outline>;
}

interface ValuesRequest {
  /** A view of Watch is followed under its name, until it has been idle for a while. */
  views: { name: string; view: object }[];
  /** By the row's target, a colon and the value's path. Without them, all values are previews. */
  windows?: Record<string, PartWindow>;
}

interface Entity {
  id: string;
  components: Map<string, Row["cells"]>;
  relations: Row[];
}

interface Comparison {
  field: string;
  op: string;
  value: Scalar | null;
}

/** An edit of one value. `conflict` is the error to show if an expectation does not hold. */
interface Change {
  path: string;
  value: NewValue;
  expect: Comparison[];
  conflict?: string;
}

interface Selector {
  allOf: string[];
  noneOf: string[];
  related: { type: string; target?: string; anyTarget?: boolean }[];
  where: Comparison[];
}

interface Table {
  entities: string[];
  columns: {
    field: string;
    strings: string[];
    ints: string[];
    uints: string[];
    values: unknown[];
  }[];
}

interface Dependency {
  system: string;
  cause: "CAUSE_DATA_FLOW" | "CAUSE_EXPLICIT_ORDER" | "CAUSE_WHOLE_WORLD" | "CAUSE_LOAD_ORDER";
  type: string;
}

interface SystemInfo {
  name: string;
  plugin: string;
  phase: string;
  reads: string[];
  writes: string[];
  after: string[];
  everyTicks: number;
  enabled: boolean;
  failures: string;
  lastFailure: string;
  dependencies: Dependency[];
  refusals: string;
  lastRefusal: string;
}

interface Session {
  account: string;
  entity: string;
  connected: boolean;
  address: string;
  seconds: number;
  sequence: string;
}

interface ClusterMember {
  id: string;
  address: string;
  role: string;
  connected: boolean;
  syncedRevision: string;
  lagSeconds: number;
}

interface Cluster {
  epoch: string;
  self: string;
  members: ClusterMember[];
  coordinatorFailure: string;
  problem: string;
}

interface OtherWorld {
  name: string;
  address: string;
  sending: boolean;
  receiving: boolean;
  waiting: string;
  oldestSeconds: number;
  mismatched: boolean;
  error: string;
}

interface Timer {
  id: string;
  type: string;
  value?: object;
  dueTick: string;
  periodTicks: string;
  owner: string;
  omitted: boolean;
}

interface TickReport {
  tick: string;
  durationNs: string;
  systemNs: Record<string, string>;
}

/** Times are in microseconds. */
interface TraceEvent {
  ph: string;
  cat: string;
  name: string;
  pid: number;
  ts: number;
  dur: number;
  args: {
    worker: number;
    tick?: number;
    kind?: string;
    phase?: string;
    rows?: number;
    spans_left_out?: number;
  };
}

interface Responses {
  Target: string;
  GetStatus: Status;
  Describe: { types: Schema[] };
  Values: { views: { rows: Row[]; relations: number; error?: string }[] };
  Query: { tables: Table[]; relations: Table[]; edited: unknown[]; matched: string };
  ListSessions: { sessions: Session[]; matched: string };
  GetCluster: Cluster;
  ListWorlds: { name: string; suspended: string; worlds: OtherWorld[]; omitted: string };
  GetSchedule: { systems: SystemInfo[] };
  ListTimers: { stamp: Stamp; timers: Timer[]; matched: string };
  GetTrace: { json: string };
  Ticks: { ticks: TickReport[] };
  Update: unknown;
  Pause: unknown;
  Resume: unknown;
  Step: unknown;
}

type Extent = [minimum: number, maximum: number];

interface Grid {
  x: number;
  y: number;
  cell: number;
  columns: number;
  rows: number;
}

interface MapQuery {
  selector?: Selector;
  fields: string[];
}

interface MapHeader {
  timeline: string;
  revision: string;
  matched: number;
  placed: number;
  cooldownMs: number;
  x: Extent | null;
  y: Extent | null;
  value: Extent | null;
  groups: { components: string[]; entities: number }[];
}
