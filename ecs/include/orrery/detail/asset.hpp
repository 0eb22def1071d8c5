// How typed code names an asset and its parser to the untyped core.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "orrery/detail/type_key.hpp"

namespace orrery {
class World;
}

namespace orrery::detail {

/// Identifies the C++ type of an asset by its address. Each shared library has its own key for a
/// type, so no plugin reads a value that another laid out: nothing describes it to compare.
struct AssetKey {
  /// Spells out the type, for errors.
  const char* signature;
};

template <class T>
inline constinit AssetKey asset_key{orrery_signature_with<T>()};

using AssetObject = std::unique_ptr<const void, void (*)(const void*)>;

struct AssetParser {
  /// Whether the parser takes text, which is normalised first, or the file's own bytes.
  bool takes_text = false;
  std::function<AssetObject(const std::string&)> parse;
};

template <class T, class Parse>
AssetParser asset_parser(Parse parse) {
  static_assert(std::is_class_v<T> && !std::is_const_v<T>,
                "an asset is a class or a struct; put any other value inside one");
  static_assert(!Described<T> || HasRole<T, Role::plain>,
                "an asset is no component, resource or event; it needs no macro");
  constexpr bool takes_text = std::is_invocable_v<const Parse&, const std::string&>;
  static_assert(takes_text || std::is_invocable_v<const Parse&, std::span<const std::byte>>,
                "a parser takes std::string_view for text, or std::span<const std::byte> for a "
                "binary file, and is not mutable");
  return {takes_text, [parse = std::move(parse)](const std::string& input) -> AssetObject {
            const auto destroy = [](const void* object) { delete static_cast<const T*>(object); };
            if constexpr (takes_text) {
              return {new T(parse(input)), destroy};
            } else {
              return {new T(parse(std::as_bytes(std::span(input)))), destroy};
            }
          }};
}

/// Throws if no asset has that type.
void require_asset(const World& world, const AssetKey& key);
/// Also throws if the asset is not loaded yet.
[[nodiscard]] const void* asset_object(const World& world, const AssetKey& key);

}  // namespace orrery::detail
