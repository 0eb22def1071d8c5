/** A value for the playground's input `Keep`, with every kind of field, mostly at its limits. */
export const keepsake = {
  scalars: {
    flag: true,
    i8: -128,
    i16: -2,
    i32: -(2 ** 31),
    i64: -(2n ** 63n),
    u8: 255,
    u16: 65535,
    u32: 2 ** 32 - 1,
    u64: 2n ** 64n - 1n,
    f32: -1.5,
    f64: Math.PI,
    rounded: 12.5,
    entity: (7n << 32n) | 300n,
    text: "\ufeffhéllo",
    bytes: new Uint8Array([0, 128, 255]),
    mood: -1,
    status: 2n ** 63n + 1n,
  },
  bag: {
    note: "",
    stacks: [
      { item: 3, count: 12345 },
      { item: 1, count: 1 },
    ],
    // UTF-8 puts these in the opposite order to UTF-16.
    prices: new Map([
      ["😀", 1n],
      ["\uff21", -2n],
      ["__proto__", 3n],
    ]),
    held: { item: 2, count: 7 },
    belt: [
      { item: 1, count: 0 },
      { item: 2, count: 9 },
    ],
  },
};
