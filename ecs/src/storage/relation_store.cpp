#include "storage/relation_store.hpp"

#include <utility>

#include "schema/digest.hpp"

namespace orrery::detail {
namespace {

constexpr std::array both_directions{Direction::outgoing, Direction::incoming};

Edge edge_of(RelationEntry* entry) {
  return entry == nullptr ? Edge{} : Edge{entry->source, entry->target, entry->record()};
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
    entry = entry->chained;
  }
  return entry;
}

Edge RelationStore::first_edge(Entity entity, Direction direction) const {
  const List& list = list_of(entity, direction);
  if (list.first == nullptr) return {};
  const Entity other = list.other_end_of_first;
  return direction == Direction::outgoing ? Edge{entity, other, list.first->record()}
                                          : Edge{other, entity, list.first->record()};
}

void RelationStore::chain(RelationEntry& entry) {
  entry.chained = std::exchange(buckets_[bucket_of(entry.source, entry.target)], &entry);
}

RelationEntry& RelationStore::insert(Entity source, Entity target, const void* record) {
  if (size_ == buckets_.size()) {
    for (RelationEntry* next : std::exchange(buckets_, std::vector<RelationEntry*>(2 * size_))) {
      while (next != nullptr) chain(*std::exchange(next, next->chained));
    }
  }
  RelationEntry& entry = pool_.make({source, target, made_++}, record);
  for (const Direction direction : both_directions) {
    List& list = list_for(entry, direction);
    entry.in(direction).previous = list.last;
    (list.last == nullptr ? list.first : list.last->in(direction).next) = &entry;
    list.last = &entry;
    if (list.count++ != 0) continue;
    list.other_end_of_first = entry.other_end(direction);
    list.owner_generation = entry.end(direction).generation();
    linked_[static_cast<std::size_t>(direction)].insert(entry.end(direction).index());
  }
  chain(entry);
  ++size_;
  return entry;
}

void RelationStore::erase(RelationEntry& entry) {
  for (const Direction direction : both_directions) {
    List& list = list_for(entry, direction);
    const auto [previous, next] = entry.in(direction);
    (previous == nullptr ? list.first : previous->in(direction).next) = next;
    (next == nullptr ? list.last : next->in(direction).previous) = previous;
    if (--list.count == 0) {
      linked_[static_cast<std::size_t>(direction)].erase(entry.end(direction).index());
    } else if (previous == nullptr) {
      list.other_end_of_first = next->other_end(direction);
    }
  }
  RelationEntry** link = &buckets_[bucket_of(entry.source, entry.target)];
  while (*link != &entry) link = &(*link)->chained;
  *link = entry.chained;
  pool_.destroy(entry);
  --size_;
}

Edge first_edge(const RelationStore& store, Entity entity, Direction direction) {
  return store.first_edge(entity, direction);
}

Edge next_edge(const Edge& edge, Direction direction) {
  return edge_of(RecordPool<RelationEntry>::header_of(edge.record).in(direction).next);
}

std::size_t count_edges(const RelationStore& store, Entity entity, Direction direction) {
  return store.count(entity, direction);
}

void* find_edge(const RelationStore& store, Entity source, Entity target) {
  return edge_of(store.find(source, target)).record;
}

}  // namespace orrery::detail
