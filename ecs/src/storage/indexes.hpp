#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "orrery/detail/type_key.hpp"

namespace orrery::detail {

class OrderedIndex;
class Storage;

/// Keeps a world's indexes in step with its storage. Whatever changes a component calls `refresh`.
/// Systems write in place and in parallel, so their changes are found afterwards, by change ticks.
class Indexes {
 public:
  explicit Indexes(Storage& storage);
  ~Indexes();

  [[nodiscard]] std::span<const std::unique_ptr<OrderedIndex>> all() const { return indexes_; }
  /// Whether any change to the type needs a refresh.
  [[nodiscard]] bool covers(const Type& type) const {
    return users_ != 0 && type.id() < users_by_type_.size() && users_by_type_[type.id()] != 0;
  }
  [[nodiscard]] bool covers_any() const { return users_ != 0; }
  /// Each returns null if there is no such index.
  [[nodiscard]] const OrderedIndex* find(const Type& type, std::size_t field) const;
  [[nodiscard]] const OrderedIndex* find_unique(const Type& type) const;

  /// Throws if the field has an index of the other kind, or if a unique one would have duplicates.
  void add(const FieldRef& field, bool unique);
  /// Removes all but the first `count` indexes.
  void truncate(std::size_t count);

  void refresh(Entity entity, const Type& type) {
    if (covers(type) && !deferred) refresh_covered(entity, &type);
  }
  /// Refreshes every type, as after a despawn.
  void refresh(Entity entity) {
    if (covers_any()) refresh_covered(entity, nullptr);
  }
  /// Reads every value again.
  void rebuild();

  /// Starts to keep the change ticks that `catch_up` needs.
  void expect_writes_in_place(const Type& type);
  /// Refreshes what has changed in such a type since the last call.
  void catch_up(const Type& type);

  /// While a type is watched, each entity that is refreshed goes into `touched`. That list is
  /// emptied when the last watch ends.
  void watch(const Type& type);
  void unwatch(const Type& type);
  [[nodiscard]] std::span<const Entity> touched() const { return touched_; }
  /// Forgets the latest touches, whose changes have been undone unseen.
  void keep_first_touches(std::size_t count) { touched_.resize(count); }

  /// Is set while `refresh` must do nothing, because a `catch_up` or a `rebuild` will follow.
  bool deferred = false;

 private:
  void count_user(const Type& type, int change);
  void refresh_covered(Entity entity, const Type* type);
  void rebuild(OrderedIndex& index) const;

  Storage& storage_;
  std::vector<std::unique_ptr<OrderedIndex>> indexes_;
  /// The number of indexes and watches, in all and by type id.
  int users_ = 0;
  std::vector<int> users_by_type_;
  /// The change cursor of each type that is written in place.
  std::map<const Type*, std::shared_ptr<std::uint32_t>> cursors_;
  int watches_ = 0;
  std::vector<Entity> touched_;
};

}  // namespace orrery::detail
