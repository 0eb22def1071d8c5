#include "storage/ordered_index.hpp"

#include <algorithm>
#include <iterator>
#include <random>

#include "schema/digest.hpp"

namespace orrery::detail {

IndexKey key_in_cell(FieldType type, const void* cell) {
  return visit_type(type, [&]<class V>(Tag<V>) -> IndexKey {
    if constexpr (std::is_same_v<V, Packed>) {
      return {.ordered = false};
    } else if constexpr (OwnsMemory<V>) {
      return index_key(*static_cast<const V*>(cell));
    } else {
      return index_key(load<V>(cell));
    }
  });
}

// Players choose names, so the seed is unknown to them. No result depends on it.
std::size_t OrderedIndex::HashOfKey::operator()(const IndexKey& key) const {
  static const std::uint64_t seed = digest(std::random_device{}(), std::random_device{}());
  return digest(digest(seed, key.bits), std::as_bytes(std::span(key.text)));
}

OrderedIndex::OrderedIndex(FieldRef field, bool unique)
    : field_(std::move(field)), unique_(unique) {}

OrderedIndex::Iterator OrderedIndex::find(const IndexKey& key) const {
  const auto found = first_of_key_.find(key);
  return found == first_of_key_.end() ? end() : *found;
}

OrderedIndex::Iterator OrderedIndex::lower_bound(const IndexKey& key) const {
  const auto equal = find(key);
  return equal != end() ? equal : entries_.lower_bound(key);
}

bool OrderedIndex::holds(Entity entity, const IndexKey& key) const {
  const auto entry = by_slot_.get(entity.index());
  return entry != Iterator{} && entry->entity == entity && entry->key() == key;
}

void OrderedIndex::set(Entity entity, const std::optional<IndexKey>& key) {
  if (key && holds(entity, *key)) return;
  if (const auto old = by_slot_.get(entity.index()); old != Iterator{}) erase(old);
  if (!key || !key->ordered) return;
  link(entries_.insert({key->bits, entity, std::string(key->text)}).first);
}

void OrderedIndex::set_key_held(const IndexKey& key, bool held) {
  if (held) {
    held_keys_.insert({key.bits, Entity{}, std::string(key.text)});
  } else if (const auto found = held_keys_.find(key); found != held_keys_.end()) {
    held_keys_.erase(found);
  }
}

void OrderedIndex::assign(std::vector<Entry> entries) {
  first_of_key_.clear();
  entries_.clear();
  by_slot_ = {};
  if (unique_) first_of_key_.reserve(entries.size());
  std::ranges::sort(entries, ByKeyAndId{});
  for (Entry& entry : entries) link(entries_.insert(entries_.end(), std::move(entry)));
}

void OrderedIndex::link(Iterator entry) {
  by_slot_.at(entry->entity.index()) = entry;
  const auto [first, is_new_key] = first_of_key_.insert(entry);
  if (is_new_key || (*first)->entity < entry->entity) return;
  first_of_key_.erase(first);
  first_of_key_.insert(entry);
}

void OrderedIndex::erase(Iterator entry) {
  if (const auto first = first_of_key_.find(entry); *first == entry) {
    first_of_key_.erase(first);
    const auto next = std::next(entry);
    if (next != end() && next->key() == entry->key()) first_of_key_.insert(next);
  }
  by_slot_[entry->entity.index()] = {};
  entries_.erase(entry);
}

// The rest of this file implements the functions that the public headers' templates call.

Entity find_in_index(const OrderedIndex& index, IndexKey key) {
  const auto found = index.find(key);
  return found == index.end() ? Entity{} : found->entity;
}

bool is_taken_in_index(const OrderedIndex& index, IndexKey key) {
  return key.ordered && (index.find(key) != index.end() || index.held_keys().contains(key));
}

std::vector<Entity> range_of_index(const OrderedIndex& index, IndexKey low, IndexKey high,
                                   std::size_t limit) {
  std::vector<Entity> entities;
  if (!low.ordered || !high.ordered) return entities;
  for (auto entry = index.lower_bound(low);
       entry != index.end() && entry->key() <= high && entities.size() < limit; ++entry) {
    entities.push_back(entry->entity);
  }
  return entities;
}

std::vector<Entity> end_of_index(const OrderedIndex& index, bool top, std::size_t count) {
  std::vector<Entity> entities;
  // Each step takes all that is left or, from the top, the entries of the highest value left.
  for (auto end = index.end(); end != index.begin() && entities.size() < count;) {
    const auto first = top ? index.find(std::prev(end)->key()) : index.begin();
    for (auto entry = first; entry != end && entities.size() < count; ++entry) {
      entities.push_back(entry->entity);
    }
    end = first;
  }
  return entities;
}

}  // namespace orrery::detail
