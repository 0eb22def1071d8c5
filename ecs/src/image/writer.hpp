#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "orrery/app.hpp"
#include "orrery/host/image.hpp"
#include "orrery/host/parallel_for.hpp"
#include "schema/layout.hpp"

namespace orrery::detail {

static_assert(std::endian::native == std::endian::little);

/// Encodes values as docs/formats.md specifies: little-endian, unpadded, and a column at a time.
class ImageWriter {
 public:
  explicit ImageWriter(host::Image& image) : image_(image) {}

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

  /// Writes a chunk's values of one field, which must stay valid until `finish`.
  void cells(const FieldLayout& field, ColumnView cells, std::size_t rows) {
    if (owns_memory(field.type)) {
      for (std::size_t row = 0; row < rows; ++row) content(field.content(cells[row]));
    } else if (cells.stride == field.bytes) {
      copy_later(cells.first, rows * field.bytes);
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

  /// Reserves space for bytes that `finish` copies in parallel. The source must stay valid until
  /// then.
  void copy_later(const void* from, std::size_t bytes) {
    deferred_copies_.push_back({from, image_.bytes().size(), bytes});
    image_.extend(bytes);
  }

  void finish(App& app) {
    constexpr std::size_t copies_per_job = 16;
    const std::span<const DeferredCopy> copies = deferred_copies_;
    host::parallel_for(
        app, (copies.size() + copies_per_job - 1) / copies_per_job, [&](std::size_t job) {
          const std::size_t first = job * copies_per_job;
          for (const DeferredCopy& copy :
               copies.subspan(first, std::min(copies_per_job, copies.size() - first))) {
            std::memcpy(image_.bytes().data() + copy.offset, copy.from, copy.bytes);
          }
        });
  }

 private:
  /// A copy that `copy_later` has scheduled.
  struct DeferredCopy {
    const void* from;
    std::size_t offset;
    std::size_t bytes;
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
  std::vector<DeferredCopy> deferred_copies_;
};

}  // namespace orrery::detail
