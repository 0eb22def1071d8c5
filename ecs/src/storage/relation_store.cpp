#include "storage/relation_store.hpp"

#include <utility>

#include "schema/digest.hpp"

namespace orrery::detail {
namespace {

constexpr std::array both_directions{Direction::outgoing, Direction::incoming};

RawLink link_of(RelationEntry* entry) {
  return entry == nullptr ? RawLink{} : RawLink{entry->source, entry->target, entry->record()};
}

}  // namespace

RelationStore::~RelationStore() {
  each([&](RelationEntry& entry) { pool_.destroy(entry); });
}

std::size_t RelationStore::bucket_of(Entity source, Entity target) const {
  return digest(source.id(), target.id()) & (buckets_.size() - 1);
}

RelationEntry* RelationStore::find(Entity source, Entity target) const {
  if (!linked(Direction::outgoing).contains(source.index())) return nullptr;
  RelationEntry* entry = buckets_[bucket_of(source, target)];
  while (entry != nullptr && (entry->source != source || entry->target != target)) {
    entry = entry->next_in_bucket;
  }
  return entry;
}

RawLink RelationStore::first_link(Entity entity, Direction direction) const {
  const List& list = list_of(entity, direction);
  if (list.first == nullptr) return {};
  const Entity other = list.other_end_of_first;
  return direction == Direction::outgoing ? RawLink{entity, other, list.first->record()}
                                          : RawLink{other, entity, list.first->record()};
}

void RelationStore::add_to_bucket(RelationEntry& entry) {
  entry.next_in_bucket = std::exchange(buckets_[bucket_of(entry.source, entry.target)], &entry);
}

RelationEntry& RelationStore::insert(Entity source, Entity target, const void* record) {
  if (size_ == buckets_.size()) {
    for (RelationEntry* next : std::exchange(buckets_, std::vector<RelationEntry*>(2 * size_))) {
      while (next != nullptr) add_to_bucket(*std::exchange(next, next->next_in_bucket));
    }
  }
  RelationEntry& entry = pool_.make({source, target, next_number_++}, record);
  for (const Direction direction : both_directions) {
    entry.neighbours(direction).previous = list_for(entry, direction).last;
  }
  link(entry);
  return entry;
}

void RelationStore::link(RelationEntry& entry) {
  for (const Direction direction : both_directions) {
    List& list = list_for(entry, direction);
    const auto [previous, next] = entry.neighbours(direction);
    (previous == nullptr ? list.first : previous->neighbours(direction).next) = &entry;
    (next == nullptr ? list.last : next->neighbours(direction).previous) = &entry;
    if (previous == nullptr) list.other_end_of_first = entry.other_end(direction);
    if (list.count++ != 0) continue;
    if (direction == Direction::outgoing) ++sources_;
    list.owner_generation = entry.end(direction).generation();
    linked_[static_cast<std::size_t>(direction)].insert(entry.end(direction).index());
  }
  add_to_bucket(entry);
  ++size_;
}

void RelationStore::unlink(RelationEntry& entry) {
  for (const Direction direction : both_directions) {
    List& list = list_for(entry, direction);
    const auto [previous, next] = entry.neighbours(direction);
    (previous == nullptr ? list.first : previous->neighbours(direction).next) = next;
    (next == nullptr ? list.last : next->neighbours(direction).previous) = previous;
    if (--list.count == 0) {
      if (direction == Direction::outgoing) --sources_;
      linked_[static_cast<std::size_t>(direction)].erase(entry.end(direction).index());
    } else if (previous == nullptr) {
      list.other_end_of_first = next->other_end(direction);
    }
  }
  RelationEntry** chained = &buckets_[bucket_of(entry.source, entry.target)];
  while (*chained != &entry) chained = &(*chained)->next_in_bucket;
  *chained = entry.next_in_bucket;
  --size_;
}

RawLink first_link(const RelationStore& store, Entity entity, Direction direction) {
  return store.first_link(entity, direction);
}

RawLink next_link(const RawLink& link, Direction direction) {
  return link_of(RecordPool<RelationEntry>::header_of(link.record).neighbours(direction).next);
}

std::size_t count_links(const RelationStore& store, Entity entity, Direction direction) {
  return store.count(entity, direction);
}

void* find_link(const RelationStore& store, Entity source, Entity target) {
  return link_of(store.find(source, target)).record;
}

}  // namespace orrery::detail
