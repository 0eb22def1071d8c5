#pragma once

#include <map>
#include <memory>

#include "state/state_machine.hpp"
#include "views/delta.hpp"

namespace orrery::server {

/// Gives all the views that follow the same fields of a resource one copy of them. The copy is kept
/// while its values stay the same, so that its address tells a stream that nothing has changed.
/// Only the tick thread may use it.
class SharedResources {
 public:
  explicit SharedResources(const StateMachine& state) : state_(state) {}

  std::shared_ptr<const QueryCopy> copy_of(const CaptureContext& context,
                                           const ComponentFields& resource) {
    Entry& entry = entry_of(resource);
    std::shared_ptr<const QueryCopy> copy = entry.copy.lock();
    if (copy && entry.revision == state_.stamp().revision) return copy;
    QueryCopy fresh = capture_resource(context, resource);
    if (!copy || !same_row(copy->tables[0], fresh.tables[0])) {
      entry.copy = copy = std::make_shared<const QueryCopy>(std::move(fresh));
    }
    entry.revision = state_.stamp().revision;
    return copy;
  }

  void forget_unused() {
    std::erase_if(entries_, [](const auto& entry) { return entry.second.copy.expired(); });
  }

 private:
  struct Entry {
    std::vector<FieldRef> fields;
    std::weak_ptr<const QueryCopy> copy;
    /// The revision at which the copy was last found equal to the world.
    std::uint64_t revision = 0;
  };

  Entry& entry_of(const ComponentFields& resource) {
    for (auto [entry, end] = entries_.equal_range(resource.type); entry != end; ++entry) {
      if (entry->second.fields == resource.fields) return entry->second;
    }
    return entries_.emplace(resource.type, Entry{resource.fields})->second;
  }

  const StateMachine& state_;
  std::multimap<const Type*, Entry> entries_;
};

}  // namespace orrery::server
