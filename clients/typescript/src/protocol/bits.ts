import { ProtocolError } from "./bytes.js";

const scratch = new DataView(new ArrayBuffer(8));

/** Reads a frame's bits, which fill each byte from its lowest. */
export class BitReader {
  readonly #bytes: Uint8Array;
  #position = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  bit(): boolean {
    this.#require(1);
    const position = this.#position++;
    return ((this.#bytes[position >>> 3]! >> (position & 7)) & 1) === 1;
  }

  /** `count` is at most 53. */
  bits(count: number): number {
    this.#require(count);
    let value = 0;
    for (let scale = 1; count > 0;) {
      const used = this.#position & 7;
      const taken = Math.min(count, 8 - used);
      value += ((this.#bytes[this.#position >>> 3]! >> used) & ((1 << taken) - 1)) * scale;
      scale *= 1 << taken;
      count -= taken;
      this.#position += taken;
    }
    return value;
  }

  bytes(count: number): Uint8Array {
    this.#require(8 * count);
    const bytes = new Uint8Array(count);
    for (let index = 0; index < count; index++) bytes[index] = this.bits(8);
    return bytes;
  }

  uint(): number {
    const length = this.#length(53);
    return length === 0 ? 0 : 2 ** (length - 1) + this.bits(length - 1);
  }

  sint(): number {
    const zigzag = this.uint();
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  bigSint(): bigint {
    const length = this.#length(64);
    if (length === 0) return 0n;
    const lowBits = Math.min(length - 1, 32);
    const low = BigInt(this.bits(lowBits));
    const high = BigInt(this.bits(length - 1 - lowBits));
    const zigzag = (1n << BigInt(length - 1)) | (high << 32n) | low;
    return (zigzag >> 1n) ^ -(zigzag & 1n);
  }

  entity(): bigint {
    const index = BigInt(this.uint());
    return (BigInt(this.uint()) << 32n) | index;
  }

  f32(): number {
    scratch.setUint32(0, this.bits(32), true);
    return scratch.getFloat32(0, true);
  }

  f64(): number {
    scratch.setUint32(0, this.bits(32), true);
    scratch.setUint32(4, this.bits(32), true);
    return scratch.getFloat64(0, true);
  }

  #length(most: number): number {
    let length = 0;
    while (!this.bit()) {
      if (++length > most) throw new ProtocolError(`a frame has a number of over ${most} bits`);
    }
    return length;
  }

  #require(count: number): void {
    if (this.#position + count > 8 * this.#bytes.length) {
      throw new ProtocolError("a frame is cut short");
    }
  }
}
