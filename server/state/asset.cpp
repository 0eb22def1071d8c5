#include "state/asset.hpp"

#include <fmt/core.h>

#include <orrery/host/quote.hpp>

#include "base/limits.hpp"
#include "base/status.hpp"

namespace orrery::server {

void require_storable(const Assets& assets) {
  std::uint64_t bytes = 0;
  for (const Asset& asset : assets) bytes += asset.content->size();
  require_at_most(bytes, max_total_asset_bytes, "the size in bytes of all assets together");
}

void note_asset_changes(const Assets& before, const Assets& after,
                        std::vector<std::string>& notes) {
  const auto note = [&](const Asset& asset, const char* what) {
    notes.push_back(fmt::format("the asset {} {}", host::quote(asset.name), what));
  };
  for (const Asset& asset : after) {
    const Asset* const old = find_asset(before, asset.name);
    if (old == nullptr) {
      note(asset, "is new");
    } else if (old->digest != asset.digest) {
      note(asset, old->pushed() ? "takes its edited file, in place of what was pushed"
                                : "takes its edited file");
    }
  }
  for (const Asset& old : before) {
    if (find_asset(after, old.name) == nullptr) note(old, "is dropped, as no plugin names it");
  }
}

}  // namespace orrery::server
