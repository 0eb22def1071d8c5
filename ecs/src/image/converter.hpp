#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "image/migration_report.hpp"
#include "orrery/packed.hpp"

namespace orrery::detail {

/// Turns packed values of a stored shape into those of the app's. Names are matched once, when the
/// converter is made, so a value costs time in proportion to its size.
class Converter {
 public:
  virtual ~Converter() = default;

  /// Appends the new value, whose added parts come from `defaults`. Returns false, having appended
  /// nothing, if the nearest list, map or optional is to drop the element that holds the value.
  virtual bool convert(PackedView from, PackedView defaults, Bytes& out) = 0;
  /// Whether every value keeps its bytes, and gives nothing to report.
  [[nodiscard]] virtual bool copies() const { return false; }
};

/// Where a value is, relative to the nearest list, map or optional around it. This decides what
/// becomes of a value that is lost.
enum class Nesting : std::uint8_t {
  none,     ///< There is no such container, so the value gets its default.
  element,  ///< The value is an element or a key, and is dropped.
  part,     ///< It is in an element's structs or arrays. Only a discarded name drops the element.
};

/// Returns the nesting of the elements or members of a value that has the given shape and nesting.
[[nodiscard]] Nesting nesting_within(const Shape& shape, Nesting nesting);

/// The two shapes that a converter is made for.
struct Conversion {
  MigrationReport& report;
  /// Where the values are, by the app's names: "Bag.slots.count".
  std::string path;
  Shape from;
  Shape to;
  Nesting nesting;
  /// The packed default of the stored values. If it is empty, they have their shape's.
  std::span<const std::byte> from_default{};
};

/// Whether values of one shape can become those of the other, if perhaps with a loss of some.
[[nodiscard]] bool is_convertible(const Shape& from, const Shape& to);
/// The shapes must be convertible. Notes what changes between them.
[[nodiscard]] std::unique_ptr<Converter> make_converter(const Conversion& conversion);
/// For two integers of which at least one is an enum.
[[nodiscard]] std::unique_ptr<Converter> make_enum_converter(const Conversion& conversion);
[[nodiscard]] std::unique_ptr<Converter> make_struct_converter(const Conversion& conversion);

/// Replaces the count of a list that starts at `at`.
void overwrite_count(Bytes& out, std::size_t at, std::size_t count);
[[nodiscard]] Bytes packed(const Scalar& value);
/// Says "from i32 to i8". An enum goes by its name, unless the two shapes would then read alike.
[[nodiscard]] std::string describe_change(const Shape& from, const Shape& to);

}  // namespace orrery::detail
