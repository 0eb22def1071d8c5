/** The server sent something that breaks the protocol. */
export class ProtocolError extends Error {
  override name = "ProtocolError";
}

const encoder = new TextEncoder();
// A leading U+FEFF is part of the text.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const encodeText = (text: string): Uint8Array => encoder.encode(text);
export const decodeText = (bytes: Uint8Array): string => decoder.decode(bytes);

export class ByteReader {
  readonly #bytes: Uint8Array;
  readonly view: DataView;
  #offset = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  get remaining(): number {
    return this.#bytes.length - this.#offset;
  }

  /** Moves past `count` bytes, and gives the offset in `view` at which they start. */
  advance(count: number): number {
    if (count > this.remaining) throw new ProtocolError("a record is cut short");
    this.#offset += count;
    return this.#offset - count;
  }

  take(count: number): Uint8Array {
    return this.#bytes.subarray(this.advance(count), this.#offset);
  }

  u8(): number {
    return this.view.getUint8(this.advance(1));
  }

  u32(): number {
    return this.view.getUint32(this.advance(4), true);
  }

  u64(): bigint {
    return this.view.getBigUint64(this.advance(8), true);
  }

  f64(): number {
    return this.view.getFloat64(this.advance(8), true);
  }

  /** Is exact up to 2^53, which only a limit that means "no limit" can pass. */
  varint(): number {
    let value = 0;
    for (let shift = 0; shift < 64; shift += 7) {
      const byte = this.u8();
      value += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return value;
    }
    throw new ProtocolError("a varint is longer than 64 bits");
  }

  bytes(): Uint8Array {
    return this.take(this.varint());
  }

  text(): string {
    return decodeText(this.bytes());
  }
}

export class ByteWriter {
  #bytes = new Uint8Array(64);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;

  /** Appends `size` bytes, which `write` fills. */
  put(size: number, write: (view: DataView, offset: number) => void): this {
    if (this.#length + size > this.#bytes.length) {
      const larger = new Uint8Array(2 * (this.#length + size));
      larger.set(this.#bytes);
      this.#bytes = larger;
      this.#view = new DataView(larger.buffer);
    }
    write(this.#view, this.#length);
    this.#length += size;
    return this;
  }

  raw(bytes: Uint8Array): this {
    return this.put(bytes.length, (_, offset) => this.#bytes.set(bytes, offset));
  }

  u8(value: number): this {
    return this.put(1, (view, offset) => view.setUint8(offset, value));
  }

  u32(value: number): this {
    return this.put(4, (view, offset) => view.setUint32(offset, value, true));
  }

  u64(value: bigint): this {
    return this.put(8, (view, offset) => view.setBigUint64(offset, value, true));
  }

  varint(value: number): this {
    for (; value >= 0x80; value = Math.floor(value / 0x80)) this.u8(0x80 + (value % 0x80));
    return this.u8(value);
  }

  bytes(bytes: Uint8Array): this {
    return this.varint(bytes.length).raw(bytes);
  }

  finish(): Uint8Array {
    return this.#bytes.slice(0, this.#length);
  }
}
