// The wire format without a connection, for tools and tests.

export { ByteReader, ByteWriter, ProtocolError } from "./bytes.js";
export { FrameDecoder, type Frame } from "./frames.js";
export { pack } from "./pack.js";
export * from "./records.js";
export { Schema } from "./schema.js";
export { unpack } from "./unpack.js";
