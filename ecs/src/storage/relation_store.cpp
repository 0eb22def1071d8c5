#include "storage/relation_store.hpp"

#include <utility>

#include "schema/digest.hpp"

namespace orrery::detail {
namespace {

constexpr std::array both_directions{Direction::outgoing, Direction::incoming};

std::uint64_t bit_of(Entity entity) { return std::uint64_t{1} << entity.index() % 64; }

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
  RelationEntry* entry = buckets_[bucket_of(source, target)];
  while (entry != nullptr && (entry->source != source || entry->target != target)) {
    entry = entry->chained;
  }
  return entry;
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
  RelationEntry& entry = pool_.make({source, target}, record);
  for (const Direction direction : both_directions) {
    List& list = list_for(entry, direction);
    entry.in(direction).previous = list.last;
    (list.last == nullptr ? list.first : list.last->in(direction).next) = &entry;
    list.last = &entry;
    ++list.count;
  }
  sources_.at(source.index() / 64) |= bit_of(source);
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
    --list.count;
  }
  if (list_for(entry, Direction::outgoing).count == 0) {
    sources_[entry.source.index() / 64] &= ~bit_of(entry.source);
  }
  RelationEntry** link = &buckets_[bucket_of(entry.source, entry.target)];
  while (*link != &entry) link = &(*link)->chained;
  *link = entry.chained;
  pool_.destroy(entry);
  --size_;
}

Edge first_edge(const RelationStore& store, Entity entity, Direction direction) {
  return edge_of(store.first(entity, direction));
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
