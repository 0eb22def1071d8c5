#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "orrery/path.hpp"
#include "schema/cell.hpp"

namespace orrery::detail {

class NativeCodec;

/// Says where one field is, in a record and in a chunk, and operates on its cells.
///
/// A cell is the field as it is stored. A value is the field as a Scalar or a Column holds it. They
/// differ only for a field that has a codec, whose cell is the game's own container.
struct FieldLayout {
  FieldType type;
  /// The size of a cell.
  std::uint32_t bytes;
  /// The field's byte offset in a record.
  std::uint32_t offset;
  /// The column offset (see column_at) of the field's column, from the component's first column.
  std::uint32_t column_offset = 0;
  /// The field's offset in a row of that column, and the column's width. A whole component's fields
  /// all share one column.
  std::uint32_t offset_in_column = 0;
  std::uint32_t stride = 0;
  const Shape* shape = nullptr;
  const NativeCodec* codec = nullptr;

  [[nodiscard]] std::byte* address_in(void* record) const {
    return static_cast<std::byte*>(record) + offset;
  }
  [[nodiscard]] const std::byte* address_in(const void* record) const {
    return static_cast<const std::byte*>(record) + offset;
  }
  /// Tells the field from the type's others in a checksum.
  [[nodiscard]] std::uint32_t key() const { return column_offset + offset_in_column; }

  /// Returns what `content_of` would for the cell's value. The bytes may lie in a buffer of the
  /// calling thread, which the next operation on any cell reuses.
  [[nodiscard]] std::span<const std::byte> content(const void* cell) const {
    return codec == nullptr ? content_of(type, bytes, cell) : packed_content(cell);
  }
  [[nodiscard]] bool same(const void* a, const void* b) const {
    return codec == nullptr ? same_cell(type, bytes, a, b) : same_packed(a, b);
  }
  /// Copies a cell to a cell.
  void assign(void* to, const void* from) const;
  /// Copies a cell to a value.
  void read(const void* cell, void* value) const;
  /// Copies a value to a cell.
  void write(void* cell, const void* value) const;
  [[nodiscard]] bool holds(const void* cell, const void* value) const;

  /// Returns the cell's value, or a part of it.
  [[nodiscard]] Scalar get(const void* cell, const Path& path = {}) const;
  /// Returns bytes that stay the same only while that does, and that last as those of `content` do.
  [[nodiscard]] std::span<const std::byte> memory(const void* cell, const Path& path) const;
  /// Sets the cell's value, or a part of it, to one that fits. Returns whether any bit changed.
  bool set(void* cell, const Scalar& value, const Path& path = {}) const;

 private:
  [[nodiscard]] std::span<const std::byte> packed_content(const void* cell) const;
  [[nodiscard]] bool same_packed(const void* a, const void* b) const;
};

}  // namespace orrery::detail
