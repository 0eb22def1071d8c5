#include "world/asset_store.hpp"

#include "schema/errors.hpp"
#include "world/world_core.hpp"

namespace orrery::detail {
namespace {

/// The signature ends with "T = NAME]".
std::string name_of_asset_type(const AssetKey& key) {
  constexpr std::string_view before = "T = ";
  std::string_view name = key.signature;
  name.remove_prefix(name.find(before) + before.size());
  return std::string(name.substr(0, name.rfind(']')));
}

const AssetStore::Slot& asset_slot(const World& world, const AssetKey& key) {
  if (const AssetStore::Slot* const slot = WorldCore::of(world).assets.find(key)) return *slot;
  throw invalid_argument(name_of_asset_type(key) +
                         " is no asset of this plugin; call App::asset before any code takes it, "
                         "or, if it is your component or resource, describe it with "
                         "ORRERY_COMPONENT or one of its kin");
}

}  // namespace

AssetStore::Slot* AssetStore::find(const AssetKey& key) {
  for (Slot& slot : slots) {
    if (slot.declaration->key == &key) return &slot;
  }
  return nullptr;
}

void AssetStore::declare(AssetDeclaration declaration) {
  const Slot* const taken = find(*declaration.key);
  if (taken == nullptr) {
    slots.push_back({std::make_shared<const AssetDeclaration>(std::move(declaration)), nullptr});
    return;
  }
  // Plugins that are linked into one program have one key for a type, and so share its value.
  const AssetDeclaration& first = *taken->declaration;
  if (first.name == declaration.name && first.plugin != declaration.plugin) return;
  throw Error(Error::Code::already_exists, name_of_asset_type(*first.key) +
                                               " is already the asset " + quote(first.name) +
                                               "; systems find an asset by its type, so give " +
                                               quote(declaration.name) + " a struct of its own");
}

std::uint64_t AssetStore::hash() const {
  std::uint64_t sum = 0;
  for (const Slot& slot : slots) sum += slot.value ? slot.value->digest : 0;
  return sum;
}

void require_asset(const World& world, const AssetKey& key) { asset_slot(world, key); }

const void* asset_object(const World& world, const AssetKey& key) {
  const AssetStore::Slot& slot = asset_slot(world, key);
  if (slot.value) return slot.value->object.get();
  throw failed_precondition("the asset " + quote(slot.declaration->name) +
                            " is not loaded until the app starts; read it in a system");
}

}  // namespace orrery::detail
