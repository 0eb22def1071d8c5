#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "orrery/detail/asset.hpp"

namespace orrery::detail {

/// One call of App::asset.
struct AssetDeclaration {
  const AssetKey* key;
  std::string name;
  std::string plugin;
  AssetParser parser;
};

/// The result of one parser.
struct AssetValue {
  std::shared_ptr<const AssetDeclaration> declaration;
  /// What the parser was given. It outlives `object`, which may point into it.
  std::string input;
  std::uint64_t digest = 0;
  AssetObject object{nullptr, nullptr};
};

/// A world's assets. They change only between ticks, so any worker may read them.
struct AssetStore {
  struct Slot {
    std::shared_ptr<const AssetDeclaration> declaration;
    /// Null until the asset is loaded.
    std::shared_ptr<const AssetValue> value;
  };

  /// Returns null if no asset has that type.
  [[nodiscard]] Slot* find(const AssetKey& key);
  /// Throws if the type is that of another asset.
  void declare(AssetDeclaration declaration);
  /// Digests the names and what the parsers were given. It is 0 if there are no assets.
  [[nodiscard]] std::uint64_t hash() const;

  std::vector<Slot> slots;
};

}  // namespace orrery::detail
