#include "schema/field_layout.hpp"

#include <array>

#include "schema/native_codec.hpp"

namespace orrery::detail {
namespace {

/// Two are needed to compare two cells.
thread_local std::array<Bytes, 2> pack_buffers;

using Padding = NativeCodec::Padding;

std::span<const std::byte> pack_cell(const NativeCodec& codec, const void* cell, Bytes& buffer,
                                     Padding padding = Padding::drop) {
  if (codec.packs_as_it_lies(padding)) return {static_cast<const std::byte*>(cell), codec.size()};
  buffer.clear();
  codec.pack(cell, buffer, padding);
  return buffer;
}

/// Reads only the part that the path leads to. Returns no bytes if the cell lacks it.
std::span<const std::byte> pack_cell_part(const FieldLayout& field, const void* cell,
                                          const Path& path, Padding padding) {
  if (field.codec == nullptr) {
    const std::optional<PackedView> part = path.find({*field.shape, field.content(cell)});
    return part ? part->bytes() : std::span<const std::byte>();
  }
  pack_buffers[0].clear();
  field.codec->pack_part(cell, path.steps(), pack_buffers[0], padding);
  return pack_buffers[0];
}

}  // namespace

std::span<const std::byte> FieldLayout::packed_content(const void* cell) const {
  return pack_cell(*codec, cell, pack_buffers[0]);
}

bool FieldLayout::same_packed(const void* a, const void* b) const {
  return same_bytes(packed_content(a), pack_cell(*codec, b, pack_buffers[1]));
}

void FieldLayout::assign(void* to, const void* from) const {
  if (codec == nullptr) return assign_cell(type, bytes, to, from);
  codec->unpack(to, packed_content(from).data());
}

void FieldLayout::read(const void* cell, void* value) const {
  if (codec == nullptr) return assign_cell(type, bytes, value, cell);
  const std::span<const std::byte> packed = packed_content(cell);
  static_cast<Packed*>(value)->bytes.assign(packed.begin(), packed.end());
}

void FieldLayout::write(void* cell, const void* value) const {
  if (codec == nullptr) return assign_cell(type, bytes, cell, value);
  codec->unpack(cell, static_cast<const Packed*>(value)->bytes.data());
}

bool FieldLayout::holds(const void* cell, const void* value) const {
  if (codec == nullptr) return same_cell(type, bytes, cell, value);
  return same_bytes(packed_content(cell), static_cast<const Packed*>(value)->bytes);
}

Scalar FieldLayout::get(const void* cell, const Path& path) const {
  if (type != FieldType::compound) return read_cell(type, cell);
  if (path.empty()) return PackedView(*shape, content(cell)).value();
  return path.value_of(pack_cell_part(*this, cell, path, Padding::drop));
}

std::span<const std::byte> FieldLayout::memory(const void* cell, const Path& path) const {
  if (!path.empty()) return pack_cell_part(*this, cell, path, Padding::keep);
  return codec == nullptr ? content(cell) : pack_cell(*codec, cell, pack_buffers[0], Padding::keep);
}

bool FieldLayout::set(void* cell, const Scalar& value, const Path& path) const {
  if (!path.empty()) {
    Scalar whole = get(cell);
    path.set(std::get<Packed>(whole), value);
    return set(cell, whole);
  }
  if (type_of(value) != type) return set(cell, in_optional(value));
  if (holds(cell, cell_of(value))) return false;
  write(cell, cell_of(value));
  return true;
}

}  // namespace orrery::detail
