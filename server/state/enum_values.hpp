#pragma once

#include <algorithm>
#include <orrery/shape.hpp>

namespace orrery::server {

/// The number in an enum's scalar, as Enum::Member holds it.
inline std::int64_t enum_number(const Scalar& scalar) {
  const auto widen = []<class V>(const V& value) -> std::int64_t {
    if constexpr (std::is_integral_v<V>) return static_cast<std::int64_t>(value);
    return 0;
  };
  return std::visit(widen, scalar);
}

/// Whether a client may give the enum this number.
inline bool enum_takes(const Enum& names, std::int64_t number) {
  if (names.kind == Enum::Kind::closed) {
    return std::ranges::find(names.members, number, &Enum::Member::value) != names.members.end();
  }
  for (const Enum::Member& member : names.members) number &= ~member.value;
  return names.kind == Enum::Kind::open || number == 0;
}

}  // namespace orrery::server
