#include "storage/indexes.hpp"

#include <utility>

#include "storage/ordered_index.hpp"
#include "storage/storage.hpp"
#include "storage/uniqueness.hpp"

namespace orrery::detail {
namespace {

template <class Visit>
void each_chunk_with(const Storage& storage, const Type& type, Visit visit) {
  for (const auto& archetype : storage.archetypes.all()) {
    if (!archetype->has(type)) continue;
    for (const auto& chunk : archetype->chunks()) visit(*chunk);
  }
}

}  // namespace

Indexes::Indexes(Storage& storage) : storage_(storage) {}
Indexes::~Indexes() = default;

const OrderedIndex* Indexes::find(const Type& type, std::size_t field) const {
  for (const auto& index : indexes_) {
    if (&index->type() == &type && index->field().index == field) return index.get();
  }
  return nullptr;
}

const OrderedIndex* Indexes::find_unique(const Type& type) const {
  for (const auto& index : indexes_) {
    if (&index->type() == &type && index->unique()) return index.get();
  }
  return nullptr;
}

void Indexes::add(const FieldRef& field, bool unique) {
  if (const OrderedIndex* const known = find(*field.type, field.index)) {
    if (known->unique() == unique) return;
    throw Error(Error::Code::already_exists,
                field.full_name() + " cannot have both a unique index and a plain one");
  }
  auto index = std::make_unique<OrderedIndex>(field, unique);
  rebuild(*index);
  require_no_duplicates(storage_, *index);
  indexes_.push_back(std::move(index));
  count_user(*field.type, 1);
}

void Indexes::truncate(std::size_t count) {
  for (; indexes_.size() > count; indexes_.pop_back()) count_user(indexes_.back()->type(), -1);
}

void Indexes::count_user(const Type& type, int change) {
  if (users_by_type_.size() <= type.id()) users_by_type_.resize(type.id() + 1);
  users_by_type_[type.id()] += change;
  users_ += change;
}

void Indexes::refresh_covered(Entity entity, const Type* type) {
  if (watches_ != 0) touched_.push_back(entity);
  for (const auto& index : indexes_) {
    if (type != nullptr && type != &index->type()) continue;
    std::optional<IndexKey> key;
    if (entity_has(storage_, index->type(), entity)) {
      const FieldLayout& field = index->layout();
      key = key_in_cell(field.type, storage_.cell(entity, index->type(), field));
    }
    index->set(entity, key);
  }
}

void Indexes::rebuild() {
  for (const auto& index : indexes_) rebuild(*index);
  deferred = false;
}

void Indexes::rebuild(OrderedIndex& index) const {
  const Type& type = index.type();
  const FieldLayout& field = index.layout();
  std::vector<OrderedIndex::Entry> entries;
  const auto add = [&](Entity entity, const void* cell) {
    const IndexKey key = key_in_cell(field.type, cell);
    if (key.ordered) entries.push_back({key.bits, entity, std::string(key.text)});
  };
  if (is_sparse(type)) {
    storage_.sparse(type).each([&](SparseEntry& entry) {
      if (storage_.entities.alive(entry.owner)) add(entry.owner, field.address_in(entry.record()));
    });
  }
  each_chunk_with(storage_, type, [&](const Chunk& chunk) {
    const ColumnView cells = chunk.cells(type, field, 0);
    for (std::uint32_t row = 0; row < chunk.size; ++row) add(chunk.entities()[row], cells[row]);
  });
  index.assign(std::move(entries));
}

void Indexes::expect_writes_in_place(const Type& type) {
  if (cursors_.contains(&type)) return;
  storage_.track({&type, TrackedChange::Kind::changes});
  cursors_.emplace(&type, storage_.clock.new_cursor());
}

void Indexes::catch_up(const Type& type) {
  const std::uint32_t seen = std::exchange(*cursors_.at(&type), storage_.clock.now());
  if (is_sparse(type)) {
    storage_.sparse(type).each_after(TrackedChange::Kind::changes, seen, [&](SparseEntry& entry) {
      if (storage_.entities.alive(entry.owner)) refresh(entry.owner, type);
      return true;
    });
  }
  each_chunk_with(storage_, type, [&](const Chunk& chunk) {
    const ChangeTicks& ticks = *chunk.change_ticks_of({&type, TrackedChange::Kind::changes});
    if (ticks.newest() <= seen) return;
    for (std::uint32_t row = 0; (row = ticks.first_after(row, chunk.size, seen)) < chunk.size;) {
      refresh(chunk.entities()[row++], type);
    }
  });
  storage_.advance_clock();
}

void Indexes::watch(const Type& type) {
  count_user(type, 1);
  ++watches_;
}

void Indexes::unwatch(const Type& type) {
  count_user(type, -1);
  if (--watches_ == 0) touched_.clear();
}

}  // namespace orrery::detail
