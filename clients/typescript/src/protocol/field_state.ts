import type { BitReader } from "./bits.js";
import { ByteWriter, ProtocolError } from "./bytes.js";
import type { Field, FieldType } from "./layout.js";
import { unpackField } from "./unpack.js";

/** One field of one slot: its value, and whatever its next change is relative to. */
export class FieldState {
  value: unknown;
  readonly #type: FieldType;
  readonly #precision: number | undefined;
  #count = 0;
  #step = 0;
  #bytes: Uint8Array | undefined;

  constructor({ type, precision }: Field) {
    this.#type = typeof type === "object" && "enum" in type ? type.type : type;
    this.#precision = precision;
    this.value = initialValue(this.#type);
  }

  /** Ends the frame in which the slot gained the field, whose step was the whole value. */
  forgetStep(): void {
    this.#step = 0;
  }

  readChange(bits: BitReader): void {
    const type = this.#type;
    if (this.#precision !== undefined) {
      this.#step += bits.sint();
      this.#count += this.#step;
      this.value = this.#count * this.#precision;
    } else if (typeof type === "object" || type === "string" || type === "bytes") {
      this.#bytes = applyEdits(bits, this.#bytes ?? new Uint8Array());
      this.value = unpackField(type, this.#bytes);
    } else if (type === "f32" || type === "f64" || type === "entity") {
      this.value = bits[type]();
    } else if (type === "i64" || type === "u64") {
      const sum = (this.value as bigint) + bits.bigSint();
      this.value = type === "i64" ? BigInt.asIntN(64, sum) : BigInt.asUintN(64, sum);
    } else {
      this.#count += bits.sint();
      this.value = type === "bool" ? this.#count !== 0 : this.#count;
    }
  }
}

/** A container has none: its packed value is never empty, so its first frame changes it. */
function initialValue(type: FieldType): unknown {
  if (typeof type === "object") return undefined;
  if (type === "bool") return false;
  if (type === "string") return "";
  if (type === "bytes") return new Uint8Array();
  return type === "i64" || type === "u64" || type === "entity" ? 0n : 0;
}

function applyEdits(bits: BitReader, old: Uint8Array): Uint8Array {
  const edited = new ByteWriter();
  let offset = 0;
  for (let edits = bits.uint(); edits > 0; edits--) {
    const [keep, drop, add] = [bits.uint(), bits.uint(), bits.uint()];
    edited.raw(old.subarray(offset, offset + keep)).raw(bits.bytes(add));
    offset += keep + drop;
    if (offset > old.length) throw new ProtocolError("an edit passes the end of its field");
  }
  return edited.raw(old.subarray(offset)).finish();
}
