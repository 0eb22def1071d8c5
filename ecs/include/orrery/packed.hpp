// Reads and makes Packed values. docs/formats.md gives their encoding.
#pragma once

#include <cstddef>
#include <iterator>
#include <span>

#include "orrery/shape.hpp"

namespace orrery {

/// A packed value, or a part of one, with its shape. Both must outlive the view.
class PackedView {
 public:
  class Iterator;

  /// `bytes` must be exactly one value of the shape, which `is_packed` can check.
  PackedView(const Shape& shape, std::span<const std::byte> bytes)
      : shape_(&shape), bytes_(bytes) {}
  PackedView(const Shape& shape, const Packed& packed) : PackedView(shape, packed.bytes) {}

  [[nodiscard]] const Shape& shape() const { return *shape_; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  /// Copies the value: a scalar as itself, and any other as a Packed.
  [[nodiscard]] Scalar value() const;

  /// The number of elements, entries or members. An optional has one or none.
  [[nodiscard]] std::size_t size() const;
  /// Returns one of them, which takes a walk from the first unless their size is fixed.
  [[nodiscard]] PackedView operator[](std::size_t index) const;
  [[nodiscard]] Iterator begin() const;
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

 private:
  const Shape* shape_;
  std::span<const std::byte> bytes_;
};

/// Walks a value's elements, entries or members, in order.
class PackedView::Iterator {
 public:
  explicit Iterator(PackedView parent);

  [[nodiscard]] PackedView operator*() const { return value_; }
  [[nodiscard]] std::size_t index() const { return index_; }
  /// The key of a map's entry.
  [[nodiscard]] PackedView key() const { return {parent_->key(), key_}; }

  Iterator& operator++();
  bool operator==(std::default_sentinel_t /*end*/) const { return index_ == size_; }

 private:
  void load();

  const Shape* parent_;
  std::size_t index_ = 0;
  std::size_t size_;
  std::span<const std::byte> rest_;
  std::span<const std::byte> key_;
  PackedView value_;
};

/// Makes a packed value from its parts, in order. An array or a struct is only its parts, and a
/// struct with no members is its default value.
class PackedWriter {
 public:
  /// Appends a scalar, or a whole Packed.
  PackedWriter& value(const Scalar& value);
  PackedWriter& value(PackedView value);
  /// Starts a list or a map. A map's keys and values follow in turn, with the keys ascending.
  PackedWriter& count(std::size_t count);
  /// Starts an optional, whose value follows if it has one.
  PackedWriter& presence(bool present);

  [[nodiscard]] std::size_t size() const { return packed_.bytes.size(); }
  [[nodiscard]] Packed finish() { return std::move(packed_); }

 private:
  Packed packed_;
};

/// Whether the bytes are exactly one well-formed value of the shape.
[[nodiscard]] bool is_packed(const Shape& shape, std::span<const std::byte> bytes);

/// Orders two keys of one map.
[[nodiscard]] bool key_less(PackedView a, PackedView b);

/// Puts the keys of every map in a value into order. Of equal keys, the last one stays.
[[nodiscard]] Packed sort_maps(PackedView value);

}  // namespace orrery
