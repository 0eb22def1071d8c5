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

  /// Appends the new value, whose added parts come from `defaults`. If the value as a whole is
  /// lost, this appends nothing and returns false.
  virtual bool convert(PackedView from, PackedView defaults, Bytes& out) = 0;
  /// Whether every value keeps its bytes, and gives nothing to report.
  [[nodiscard]] virtual bool copies() const { return false; }

  /// Appends the new value, or `defaults` if it is lost.
  void convert_or_default(PackedView from, PackedView defaults, Bytes& out);
};

/// The two shapes that a converter is made for.
struct Conversion {
  MigrationReport& report;
  /// Where the values are, by the app's names: "Bag.slots.count".
  std::string path;
  Shape from;
  Shape to;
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

[[nodiscard]] Bytes packed(const Scalar& value);
/// Says "from i32 to i8".
[[nodiscard]] std::string describe_change(const Shape& from, const Shape& to);

}  // namespace orrery::detail
