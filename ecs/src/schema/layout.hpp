// A value has two forms in memory. A record is laid out like the user's struct, and is the form of
// sparse components, relations, resources, events and the values in commands. A chunk has a column
// for each field instead, or one column of records if the component is stored whole.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "orrery/type.hpp"
#include "schema/field_layout.hpp"

namespace orrery::detail {

/// Returns the layout that a flat C++ struct of these flattened fields would have, with a Packed
/// for each compound one.
[[nodiscard]] StructLayout natural_struct_layout(std::span<const Field> fields, Kind kind);

/// Consecutive bytes of a record, or one of a component's columns.
struct ByteRange {
  std::uint32_t offset;
  std::uint32_t bytes;
};

/// Describes both forms of one type, and copies, moves and destroys records as the struct's own
/// member functions would.
class Layout {
 public:
  /// The fields must outlive the layout.
  Layout(std::span<const Field> fields, StructLayout struct_layout);
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;
  ~Layout();

  [[nodiscard]] const StructLayout& struct_layout() const { return struct_layout_; }
  [[nodiscard]] std::size_t size() const { return struct_layout_.size; }
  [[nodiscard]] std::size_t alignment() const { return struct_layout_.alignment; }
  [[nodiscard]] bool is_whole() const { return struct_layout_.whole; }
  [[nodiscard]] bool owns_memory() const { return !heap_fields_.empty(); }
  /// The total size of the fields, without padding. A chunk's capacity follows from it.
  [[nodiscard]] std::uint32_t field_bytes() const { return field_bytes_; }
  /// The bytes that one row takes across all of the type's columns.
  [[nodiscard]] std::uint32_t row_bytes() const {
    return is_whole() ? static_cast<std::uint32_t>(size()) : field_bytes_;
  }
  /// The column offset and the width of each column.
  [[nodiscard]] std::span<const ByteRange> columns() const { return columns_; }
  [[nodiscard]] std::span<const FieldLayout> fields() const { return fields_; }
  /// The fields that are or hold an entity.
  [[nodiscard]] std::span<const FieldLayout> entity_fields() const { return entity_fields_; }
  /// Each field is either within one of the plain ranges, whose bytes are all that there is to it,
  /// or else one of the other fields.
  [[nodiscard]] std::span<const ByteRange> plain_ranges() const { return plain_ranges_; }
  [[nodiscard]] std::span<const FieldLayout> other_fields() const { return other_fields_; }
  [[nodiscard]] const void* defaults() const { return defaults_; }

  /// Makes raw memory a record that can be replaced or destroyed, but not read.
  void construct_empty(void* record) const noexcept;
  /// `copy` and `move` construct a record in raw memory. A record that was moved from must still be
  /// destroyed.
  void copy(void* to, const void* from) const;
  void move(void* to, void* from) const noexcept;
  void destroy(void* record) const noexcept;
  /// Overwrites a record, and returns whether any bit changed.
  bool assign(void* to, const void* from) const;

  [[nodiscard]] bool equal(const void* a, const void* b) const noexcept;
  /// Mixes the record's values into `state`.
  [[nodiscard]] std::uint64_t digest_record(std::uint64_t state, const void* record) const noexcept;
  /// Returns the total length of the record's strings and Bytes, and of its containers when packed.
  [[nodiscard]] std::size_t owned_bytes(const void* record) const;

  /// Returns a copy on the heap, which the caller frees with `release`.
  [[nodiscard]] void* clone(const void* from) const;
  void release(void* record) const noexcept;

 private:
  void add(const FieldLayout& field);

  StructLayout struct_layout_;
  std::uint32_t field_bytes_ = 0;
  std::vector<ByteRange> columns_;
  std::vector<FieldLayout> fields_;
  std::vector<FieldLayout> entity_fields_;
  std::vector<FieldLayout> heap_fields_;
  std::vector<ByteRange> plain_ranges_;
  std::vector<FieldLayout> other_fields_;
  void* defaults_;
};

[[nodiscard]] constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace orrery::detail
