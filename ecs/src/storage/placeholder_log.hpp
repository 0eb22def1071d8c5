#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "orrery/entity.hpp"
#include "schema/entities_in.hpp"

namespace orrery::detail {

/// No real handle has its top bit set.
inline bool may_be_placeholder(Entity entity) { return entity.id() >> 63 != 0; }

/// Lists the components into which systems have written a placeholder by the entity's handle, so
/// that the end of the phase need not search every value of their types.
class PlaceholderLog {
 public:
  struct Entry {
    const Type* type;
    Entity owner;
  };

  /// Empties the log, and says whether to keep it from now on.
  void reset(bool active) {
    active_ = active;
    entries_.clear();
  }
  /// Several threads may call this at once, so the order of the entries means nothing.
  void note_write(const Type& type, Entity owner, const void* record) {
    if (!active_) return;
    bool found = false;
    const auto find = [&](Entity entity) {
      found = found || may_be_placeholder(entity);
      return false;
    };
    visit_entities(type, const_cast<void*>(record), find);
    if (!found) return;
    const std::lock_guard lock(mutex_);
    entries_.push_back({&type, owner});
  }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  bool active_ = false;
  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace orrery::detail
