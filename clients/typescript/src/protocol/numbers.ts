/** How one type of number is packed. Those of 64 bits are bigints, and the others numbers. */
export interface NumberFormat {
  readonly size: number;
  /** The least and the greatest value of an integer. A float has none. */
  readonly range?: readonly [bigint, bigint];
  read(view: DataView, offset: number): number | bigint;
  write(view: DataView, offset: number, value: number | bigint): void;
}

type Accessor = `${"Int" | "Uint"}${8 | 16 | 32}` | `Big${"Int" | "Uint"}64` | `Float${32 | 64}`;

function format(accessor: Accessor, size: number, range?: [bigint, bigint]): NumberFormat {
  const [get, set] = [`get${accessor}`, `set${accessor}`] as const;
  const convert = accessor.startsWith("Big") ? BigInt : Number;
  return {
    size,
    range,
    read: (view, offset) => view[get](offset, true),
    write: (view, offset, value) => view[set](offset, convert(value) as never, true),
  };
}

const signed = (accessor: Accessor, bits: bigint): NumberFormat =>
  format(accessor, Number(bits) / 8, [-(1n << (bits - 1n)), (1n << (bits - 1n)) - 1n]);
const unsigned = (accessor: Accessor, bits: bigint): NumberFormat =>
  format(accessor, Number(bits) / 8, [0n, (1n << bits) - 1n]);

export const numberFormats = {
  i8: signed("Int8", 8n),
  i16: signed("Int16", 16n),
  i32: signed("Int32", 32n),
  i64: signed("BigInt64", 64n),
  u8: unsigned("Uint8", 8n),
  u16: unsigned("Uint16", 16n),
  u32: unsigned("Uint32", 32n),
  u64: unsigned("BigUint64", 64n),
  entity: unsigned("BigUint64", 64n),
  f32: format("Float32", 4),
  f64: format("Float64", 8),
};

export type NumberType = keyof typeof numberFormats;
