#include "orrery/scalar.hpp"

#include <array>
#include <utility>

#include "orrery/schema.hpp"

namespace orrery {

const Scalar& zero_of(FieldType type) {
  static const auto zeros = []<std::size_t... I>(std::index_sequence<I...>) {
    return std::array{Scalar(std::in_place_index<I>)...};
  }(std::make_index_sequence<std::variant_size_v<Scalar>>{});
  return zeros.at(static_cast<std::size_t>(type) - 1);
}

std::string_view to_string(FieldType type) {
  constexpr std::array names{"bool", "i8",  "i16", "i32",    "i64",    "u8",    "u16",     "u32",
                             "u64",  "f32", "f64", "entity", "string", "bytes", "compound"};
  return names.at(static_cast<std::size_t>(type) - 1);
}

std::string_view to_string(Kind kind) {
  constexpr std::array names{"component", "sparse component", "relation", "resource", "event",
                             "input"};
  return names.at(static_cast<std::size_t>(kind) - 1);
}

}  // namespace orrery
