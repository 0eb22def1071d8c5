#pragma once

#include <span>
#include <string>
#include <vector>

#include "orrery/column.hpp"
#include "orrery/error.hpp"
#include "orrery/host/image.hpp"
#include "orrery/schema.hpp"

namespace orrery::detail {

/// A reader of anything but an image catches this, and words the flaw for its own input.
class Malformed : public Error {
 public:
  explicit Malformed(const char* flaw)
      : Error(Code::invalid_argument, std::string("the stored world is malformed: ") + flaw),
        flaw_(flaw) {}

  [[nodiscard]] const char* flaw() const { return flaw_; }

 private:
  const char* flaw_;
};

/// Throws Malformed unless `holds` is true. `flaw` is a literal.
void require_well_formed(bool holds, const char* flaw);

/// Reads what an ImageWriter wrote. The input is untrusted, so every count is checked against the
/// number of bytes that remain.
class ImageReader {
 public:
  explicit ImageReader(host::ImageStream stream)
      : stream_(std::move(stream)), left_(stream_.size) {}

  [[nodiscard]] std::uint64_t size() const { return stream_.size; }
  [[nodiscard]] host::Format format() const { return stream_.format; }
  [[nodiscard]] bool at_end() const { return left_ == 0; }

  void read(void* to, std::size_t bytes);
  /// Passes over the next bytes and returns them, if they stay in memory for as long as the stream
  /// does. Otherwise it reads nothing, and returns an empty span.
  [[nodiscard]] std::span<const std::byte> borrow(std::size_t bytes);
  template <class T>
  [[nodiscard]] T get() {
    T value;
    read(&value, sizeof(T));
    return value;
  }
  [[nodiscard]] bool flag() { return get<std::uint8_t>() != 0; }
  /// Reads a count of items that take at least `min_bytes` each.
  [[nodiscard]] std::size_t count(std::size_t min_bytes);
  [[nodiscard]] std::string text();

  template <class T>
  [[nodiscard]] std::vector<T> array(std::size_t rows) {
    require_left(rows * sizeof(T));
    std::vector<T> values(rows);
    read(values.data(), rows * sizeof(T));
    return values;
  }
  /// Reads `rows` values of a fixed-size field type into `to`.
  void cells(FieldType type, std::byte* to, std::size_t rows);
  [[nodiscard]] Column column(const Shape& shape, std::size_t rows);
  /// `depth` is the number of shapes that the fields lie within.
  [[nodiscard]] std::vector<Field> fields(std::size_t depth = 0);
  [[nodiscard]] Schema schema();

 private:
  [[nodiscard]] Shape shape(std::size_t depth);
  [[nodiscard]] Shape scalar_shape(FieldType type);
  void require_left(std::uint64_t bytes) const;
  void refill_window();
  std::span<const std::byte> take_from_window(std::size_t bytes);

  host::ImageStream stream_;
  /// The number of unread bytes, including those in `window_`.
  std::uint64_t left_;
  /// The unread part of the stream's latest piece, or of `buffer_`.
  std::span<const std::byte> window_;
  std::size_t next_piece_ = 0;
  Bytes buffer_;
};

}  // namespace orrery::detail
