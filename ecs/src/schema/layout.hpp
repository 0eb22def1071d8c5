// A value has two forms in memory. A record is laid out like the user's struct, and is the form of
// sparse components, relations, resources, events and the values in commands. In a chunk, each
// field is a column instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "orrery/type.hpp"
#include "schema/cell.hpp"

namespace orrery::detail {

/// Where one field is, in a record and in a chunk.
struct FieldLayout {
  FieldType type;
  std::uint32_t bytes;
  /// The field's byte offset in a record.
  std::uint32_t offset;
  /// The field's column offset (see ChunkHeader), relative to the component's first column.
  std::uint32_t column_offset;

  [[nodiscard]] std::byte* address_in(void* record) const {
    return static_cast<std::byte*>(record) + offset;
  }
  [[nodiscard]] const std::byte* address_in(const void* record) const {
    return static_cast<const std::byte*>(record) + offset;
  }
  [[nodiscard]] bool same(const void* a, const void* b) const {
    return same_cell(type, bytes, a, b);
  }
  void assign(void* to, const void* from) const { assign_cell(type, bytes, to, from); }
};

/// Returns the layout that a flat C++ struct of these fields would have.
[[nodiscard]] StructLayout natural_struct_layout(std::span<const Field> fields);

/// Describes both forms of one type, and copies, moves and destroys records as the struct's own
/// member functions would. No stored value therefore depends on code in a plugin.
class Layout {
 public:
  Layout(std::span<const Field> fields, StructLayout struct_layout);
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;
  ~Layout();

  [[nodiscard]] const StructLayout& struct_layout() const { return struct_layout_; }
  [[nodiscard]] std::size_t size() const { return struct_layout_.size; }
  [[nodiscard]] std::size_t alignment() const { return struct_layout_.alignment; }
  /// The bytes that one row takes across all of the type's columns.
  [[nodiscard]] std::uint32_t row_bytes() const { return row_bytes_; }
  [[nodiscard]] std::span<const FieldLayout> fields() const { return fields_; }
  [[nodiscard]] std::span<const FieldLayout> entity_fields() const { return entity_fields_; }
  [[nodiscard]] const void* defaults() const { return defaults_; }

  /// `copy` and `move` construct a record in raw memory. A record that was moved from must still be
  /// destroyed.
  void copy(void* to, const void* from) const;
  void move(void* to, void* from) const noexcept;
  void destroy(void* record) const noexcept;

  [[nodiscard]] bool equal(const void* a, const void* b) const noexcept;
  /// Mixes the record's values into `state`.
  [[nodiscard]] std::uint64_t digest_record(std::uint64_t state, const void* record) const noexcept;
  /// Returns the total length of the record's strings and Bytes.
  [[nodiscard]] std::size_t owned_bytes(const void* record) const;

  /// Returns a copy on the heap, which the caller frees with `release`.
  [[nodiscard]] void* clone(const void* from) const;
  void release(void* record) const noexcept;

 private:
  StructLayout struct_layout_;
  std::uint32_t row_bytes_ = 0;
  std::vector<FieldLayout> fields_;
  std::vector<FieldLayout> entity_fields_;
  std::vector<FieldLayout> heap_fields_;
  void* defaults_;
};

[[nodiscard]] constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace orrery::detail
