#pragma once

#include <cstdint>
#include <orrery/packed.hpp>
#include <set>
#include <string_view>
#include <utility>

namespace orrery::server {

/// Returns the value of a name, or of flags' names joined by "|". Throws, listing the names, if
/// there is no such name. Errors call the field `name`.
std::int64_t parse_enum(const Enum& names, std::string_view text, std::string_view name);

/// Checks the enums that one request writes.
class EnumChecker {
 public:
  /// Throws, listing the names, unless the enum takes the value or it is the default there.
  /// `shape` must be the very object that lies within `field`, since its address tells the place.
  void check(const Field& field, const Shape& shape, const Scalar& value, std::string_view name);

 private:
  void add_defaults(const Shape& shape);
  void add_defaults(const Field& field);
  void add_values(PackedView value);

  /// A field's defaults are gathered when it is first given a value that has no name.
  std::set<const Field*> gathered_;
  std::set<std::pair<const Shape*, std::int64_t>> defaults_;
};

}  // namespace orrery::server
