#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "image/parallel_copy.hpp"
#include "orrery/host/image.hpp"
#include "schema/layout.hpp"

namespace orrery::detail {

static_assert(std::endian::native == std::endian::little);

/// Encodes values as docs/formats.md specifies: little-endian, unpadded, and a column at a time.
class ImageWriter {
 public:
  /// The image is complete after `copy_borrowed`.
  explicit ImageWriter(host::Image& image) : image_(image) {}
  /// The image is complete once it has the `pieces`.
  explicit ImageWriter(host::BorrowedImage& image) : image_(image.rest), leaves_room_(false) {}

  template <class T>
  void put(T value) {
    std::memcpy(image_.extend(sizeof(T)), &value, sizeof(T));
  }
  void count(std::size_t count) { put(static_cast<std::uint32_t>(count)); }
  void text(std::string_view text) { content(std::as_bytes(std::span(text))); }
  void type(const Type& type) { put(type.id()); }

  void cell(FieldType type, const void* cell) {
    const std::span<const std::byte> bytes = content_of(type, bytes_of(type), cell);
    owns_memory(type) ? content(bytes) : raw(bytes);
  }

  void fields(std::span<const Field> fields) {
    count(fields.size());
    for (const Field& field : fields) {
      text(field.name);
      shape(field.shape);
      cell(field.type(), cell_of(field.default_value));
    }
  }

  /// Writes a chunk's values of one field, which it may borrow.
  void cells(const FieldLayout& field, ColumnView cells, std::size_t rows) {
    if (owns_memory(field.type)) {
      for (std::size_t row = 0; row < rows; ++row) content(field.content(cells[row]));
    } else if (cells.stride == field.bytes) {
      borrow(cells.first, rows * field.bytes);
    } else {
      copy_cells(field.bytes, {image_.extend(rows * field.bytes), field.bytes}, cells, rows);
    }
  }

  /// Writes a column that holds `value_of(item)` for each item.
  template <class Items, class ValueOf>
  void column(const Items& items, ValueOf value_of) {
    using Value = std::remove_cvref_t<std::invoke_result_t<ValueOf, decltype(items[0])>>;
    std::byte* to = image_.extend(items.size() * sizeof(Value));
    for (const auto& item : items) {
      const Value value = std::invoke(value_of, item);
      std::memcpy(std::exchange(to, to + sizeof(Value)), &value, sizeof(Value));
    }
  }

  /// Writes a column for each field of the records.
  void records(const Type& type, std::span<const void* const> records) {
    for (const FieldLayout& field : type.layout().fields()) {
      if (owns_memory(field.type)) {
        for (const void* record : records) content(field.content(field.address_in(record)));
        continue;
      }
      visit_width(field.bytes, [&]<class Bits>(Tag<Bits>) {
        column(records, [&](const void* record) { return load<Bits>(field.address_in(record)); });
      });
    }
  }

  /// Writes bytes without copying them yet.
  void borrow(const void* from, std::size_t bytes) {
    borrowed_.push_back({{static_cast<const std::byte*>(from), bytes}, image_.bytes().size()});
    if (leaves_room_) image_.extend(bytes);
  }

  void copy_borrowed(Schedule& schedule) const {
    copy_in_parallel<Borrowed>(schedule, borrowed_, [&](const Borrowed& borrowed) {
      return image_.bytes().data() + borrowed.offset;
    });
  }

  [[nodiscard]] std::vector<std::span<const std::byte>> pieces() const {
    std::vector<std::span<const std::byte>> pieces;
    std::size_t done = 0;
    for (const auto& [from, offset] : borrowed_) {
      if (offset != done) pieces.emplace_back(image_.bytes().subspan(done, offset - done));
      pieces.push_back(from);
      done = offset;
    }
    pieces.emplace_back(image_.bytes().subspan(done));
    return pieces;
  }

 private:
  /// Bytes that belong at an offset in `image_`.
  struct Borrowed {
    std::span<const std::byte> from;
    std::size_t offset;
  };

  void shape(const Shape& shape) {
    put(shape.type());
    if (shape.kind() == Shape::Kind::scalar) return enumeration(shape.enumeration());
    put(shape.kind());
    if (shape.kind() == Shape::Kind::structure) return fields(shape.members());
    if (shape.kind() == Shape::Kind::array) count(shape.length());
    if (shape.key()) this->shape(shape.key());
    this->shape(shape.element());
  }
  void enumeration(const Enum* names) {
    put(names == nullptr ? Enum::Kind{} : names->kind);
    if (names == nullptr) return;
    text(names->name);
    count(names->members.size());
    for (const auto& [name, value] : names->members) {
      text(name);
      put(value);
    }
  }

  void raw(std::span<const std::byte> bytes) {
    std::ranges::copy(bytes, image_.extend(bytes.size()));
  }
  void content(std::span<const std::byte> bytes) {
    count(bytes.size());
    raw(bytes);
  }

  host::Image& image_;
  bool leaves_room_ = true;
  std::vector<Borrowed> borrowed_;
};

}  // namespace orrery::detail
