// Writes to the host's log from any game code, on any worker. A line is no part of the world, so it
// stays when its transaction is undone.
//
//   game_log::info("sold", {{"item", item.name}, {"gold", price}, {"buyer", tx.sender()}});
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "orrery/entity.hpp"

namespace orrery::game_log {

enum class Level : std::uint8_t { debug, info, warn, error };

/// A name with a number, a bool, an enum, an Entity or text, which it does not copy.
struct Field {
  template <class V>
  Field(std::string_view field_name, const V& given) : name(field_name) {
    if constexpr (std::is_same_v<V, bool> || std::is_same_v<V, float>) {
      value = given;
    } else if constexpr (std::is_floating_point_v<V>) {
      value = static_cast<double>(given);
    } else if constexpr (std::is_same_v<V, Entity>) {
      value = given.id();
    } else if constexpr (std::is_unsigned_v<V>) {
      value = static_cast<std::uint64_t>(given);
    } else if constexpr (std::is_integral_v<V> || std::is_enum_v<V>) {
      value = static_cast<std::int64_t>(given);
    } else {
      static_assert(std::is_convertible_v<const V&, std::string_view>,
                    "a field of a log line is a number, a bool, an enum, an Entity or text");
      value = std::string_view(given);
    }
  }

  [[nodiscard]] std::string text() const;

  std::string_view name;
  std::variant<bool, std::int64_t, std::uint64_t, float, double, std::string_view> value;
};
using Fields = std::initializer_list<Field>;

void write(Level level, std::string_view message, Fields fields = {});

inline void debug(std::string_view message, Fields fields = {}) {
  write(Level::debug, message, fields);
}
inline void info(std::string_view message, Fields fields = {}) {
  write(Level::info, message, fields);
}
inline void warn(std::string_view message, Fields fields = {}) {
  write(Level::warn, message, fields);
}
inline void error(std::string_view message, Fields fields = {}) {
  write(Level::error, message, fields);
}

}  // namespace orrery::game_log
