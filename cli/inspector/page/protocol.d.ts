// These declarations describe orreryctl's responses for the type checker. 64-bit integers are
// decimal strings.

type Scalar = string | number | boolean;
type Struct = { [name: string]: Scalar | Struct };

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
  dataDirectory?: { journalFailure: string };
}

interface Field {
  name: string;
  type: string;
}

interface Schema {
  name: string;
  kind: string;
  fields: Field[];
}

interface Entity {
  id: string;
  components: Record<string, Struct>;
  relations: { type: string; target: string; value?: Struct }[];
}

interface Selector {
  allOf: string[];
  noneOf: string[];
  related: { type: string; target?: string; anyTarget?: boolean }[];
  where: { field: string; op: string; value: Scalar }[];
}

type ColumnList =
  "floats" | "doubles" | "ints" | "uints" | "bools" | "entities" | "strings" | "blobs";

interface Table {
  entities: string[];
  components: string[];
  columns: ({ field: string } & Record<ColumnList, Scalar[]>)[];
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
  Get: { entities: Entity[]; resources: Record<string, Struct> };
  Query: { tables: Table[]; matched: string };
  GetSchedule: { systems: SystemInfo[] };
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
