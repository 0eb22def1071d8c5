#include "image/storage_restorer.hpp"

#include <algorithm>

#include "image/parallel_copy.hpp"
#include "schema/component_ref_fields.hpp"

namespace orrery::detail {
namespace {

constexpr const char* no_slot_flaw = "an entity has no slot of its own";

}  // namespace

void StorageRestorer::claim(Entity entity) {
  require_well_formed(storage_.entities.claim(entity), no_slot_flaw);
}

void StorageRestorer::require_alive(std::span<const Entity> entities) const {
  for (const Entity entity : entities) {
    require_well_formed(storage_.entities.alive(entity), "a value belongs to no entity");
  }
}

void StorageRestorer::restore_entities() {
  const auto slots = in_.get<std::uint32_t>();
  require_well_formed(slots <= in_.size(), "it has more slots than it could fill");
  storage_.clear(slots);
  for (const Entity entity : in_.array<Entity>(in_.count(sizeof(Entity)))) {
    claim(entity);
    storage_.entities.unreserve(entity);
  }
  for (std::size_t left = in_.count(12); left > 0; --left) restore_archetype();
  copy_in_parallel<BorrowedCells>(schedule_, borrowed_, [](const BorrowedCells& cells) {
    return cells.rows.chunk->cell(*cells.type, *cells.field, cells.rows.row);
  });
}

void StorageRestorer::restore_archetype() {
  std::vector<const TypeMapping*> mappings(in_.count(4));
  std::vector<ComponentRef> refs;
  for (std::size_t i = 0; i < mappings.size(); ++i) {
    const TypeMapping* const mapping = mappings[i] = &migration_.mapping(in_);
    require_well_formed(
        mapping->stored.kind == Kind::component && (i == 0 || mappings[i - 1] < mapping),
        "an archetype is no list of table components");
    if (mapping->target != nullptr) refs.push_back({.type = mapping->target});
  }
  std::vector<StoredTrackedChange> tracked_changes(in_.count(5));
  for (StoredTrackedChange& change : tracked_changes) {
    change = {&migration_.mapping(in_),
              in_.flag() ? TrackedChange::Kind::additions : TrackedChange::Kind::changes};
    require_well_formed(std::ranges::binary_search(mappings, change.mapping),
                        "an archetype tracks what it lacks");
    tracked_.push_back({change.mapping->target, change.kind});
  }

  Archetype& archetype = storage_.archetypes.with(nullptr, refs);
  // Rows are allocated before their values are read, so the image must be seen to have room for
  // those.
  std::size_t row_bytes = sizeof(Entity);
  for (const TypeMapping* mapping : mappings) {
    for (const Field& field : mapping->columns) row_bytes += field.shape.min_bytes();
  }
  while (const std::size_t rows = in_.count(row_bytes)) {
    append_rows(archetype, rows);
    for (const TypeMapping* mapping : mappings) restore_columns(*mapping);
    for (const StoredTrackedChange change : tracked_changes) restore_change_ticks(change);
  }
}

void StorageRestorer::append_rows(Archetype& archetype, std::size_t rows) {
  const std::size_t present = storage_.entities.alive_count();
  if (present + rows > core_.options.max_entities) {
    throw limit_exceeded("it has more entities than the limit of " +
                         std::to_string(core_.options.max_entities) + " (max_entities)");
  }
  entities_.resize(rows);
  in_.read(entities_.data(), rows * sizeof(Entity));
  ranges_.clear();
  for (std::size_t done = 0; done < rows; done += ranges_.back().count) {
    const RowRange range =
        ranges_.emplace_back(archetype.append(rows - done, storage_.clock.now()));
    std::copy_n(&entities_[done], range.count, range.chunk->entities() + range.row);
    require_well_formed(storage_.entities.claim_rows(range), no_slot_flaw);
  }
}

void StorageRestorer::restore_columns(const TypeMapping& mapping) {
  if (mapping.unchanged && is_table(*mapping.target) && !mapping.target->layout().is_whole()) {
    for (const FieldLayout& field : mapping.target->layout().fields()) {
      for (const RowRange range : ranges_) restore_cells(*mapping.target, field, range);
    }
    return;
  }
  const std::optional<Patch> patch = migration_.read(in_, mapping, entities_.size());
  if (!patch) return;
  const ComponentRef ref = ref_to_patch(*patch);
  if (is_sparse(*mapping.target)) {
    for (std::size_t row = 0; row < entities_.size(); ++row) {
      storage_.write(entities_[row], ref, row);
    }
    return;
  }
  std::size_t done = 0;
  for (const RowRange range : ranges_)
    Tables::fill(range, {&ref, 1}, std::exchange(done, done + range.count));
}

void StorageRestorer::restore_cells(const Type& type, const FieldLayout& field, RowRange rows) {
  // Not every byte is a boolean, so those cannot be copied as they are.
  const std::span<const std::byte> cells =
      in_.borrow(field.type == FieldType::boolean ? 0 : std::size_t{rows.count} * field.bytes);
  if (!cells.empty()) return borrowed_.push_back({cells, rows, &type, &field});
  in_.cells(field.type, rows.chunk->cell(type, field, rows.row), rows.count);
}

void StorageRestorer::restore_change_ticks(StoredTrackedChange change) {
  const auto change_ticks = in_.array<std::uint32_t>(entities_.size());
  const std::uint32_t newest =
      in_.format() == host::Format::v1 ? storage_.clock.now() : in_.get<std::uint32_t>();
  if (change.mapping->target == nullptr) return;
  const TrackedChange tracked{change.mapping->target, change.kind};
  for (std::size_t row = 0; is_sparse(*tracked.type) && row < change_ticks.size(); ++row) {
    set_change_tick(entities_[row], tracked, change_ticks[row]);
  }
  std::size_t done = 0;
  for (const RowRange range : ranges_) {
    ChangeTicks* const chunk_ticks = range.chunk->change_ticks_of(tracked);
    if (chunk_ticks == nullptr) return;
    for (std::uint32_t i = 0; i < range.count; ++i) {
      chunk_ticks->set(range.row + i, change_ticks[done++]);
    }
    // `newest` decides which chunks get a job, and so how placeholders are numbered. A chunk that
    // starts with rows of an earlier block keeps the current change tick, which is never too early.
    if (range.row == 0) chunk_ticks->restore_newest(newest);
  }
}

void StorageRestorer::set_change_tick(Entity entity, TrackedChange change,
                                      std::uint32_t change_tick) {
  if (is_sparse(*change.type)) {
    SparseStore& store = storage_.sparse(*change.type);
    return store.set_tick(*store.find(entity), change.kind, change_tick);
  }
  const RowRange row = storage_.entities.find(entity);
  if (ChangeTicks* const change_ticks = row.chunk->change_ticks_of(change))
    change_ticks->set(row.row, change_tick);
}

void StorageRestorer::restore_sparse(const TypeMapping& mapping) {
  while (const std::size_t rows = in_.count(16)) {
    const auto owners = in_.array<Entity>(rows);
    const auto added = in_.array<std::uint32_t>(rows);
    const auto changed = in_.array<std::uint32_t>(rows);
    require_alive(owners);
    const std::optional<Patch> patch = migration_.read(in_, mapping, rows);
    if (!patch) continue;
    const ComponentRef ref = ref_to_patch(*patch);
    if (is_table(*mapping.target)) storage_.tables.add_components(owners, {&ref, 1});
    for (std::size_t row = 0; row < rows; ++row) {
      storage_.write(owners[row], ref, row);
      set_change_tick(owners[row], {mapping.target, TrackedChange::Kind::additions}, added[row]);
      set_change_tick(owners[row], {mapping.target, TrackedChange::Kind::changes}, changed[row]);
    }
  }
}

// Links are inserted in their original order of creation, because that is the order in which both
// ends list them.
void StorageRestorer::restore_links(const TypeMapping& mapping) {
  struct Link {
    std::uint64_t number;
    Entity source;
    Entity target;
    std::size_t block;
    std::size_t row;
  };
  std::vector<Link> links;
  std::vector<Patch> blocks;
  while (const std::size_t rows = in_.count(24)) {
    const auto sources = in_.array<Entity>(rows);
    const auto targets = in_.array<Entity>(rows);
    const auto numbers = in_.array<std::uint64_t>(rows);
    require_alive(sources);
    require_alive(targets);
    std::optional<Patch> patch = migration_.read(in_, mapping, rows);
    if (!patch) continue;
    for (std::size_t row = 0; row < rows; ++row) {
      links.push_back({numbers[row], sources[row], targets[row], blocks.size(), row});
    }
    blocks.push_back(*std::move(patch));
  }
  std::ranges::sort(links, {}, &Link::number);
  for (const Link& link : links) {
    RelationStore& store = storage_.relations(*mapping.target);
    require_well_formed(store.find(link.source, link.target) == nullptr, "a link is there twice");
    RelationEntry& made =
        store.insert(link.source, link.target, mapping.target->layout().defaults());
    assign_to_record(made.record(), ref_to_patch(blocks[link.block]), link.row);
  }
}

void StorageRestorer::restore_resource(const TypeMapping& mapping) {
  const std::optional<Patch> patch = migration_.read(in_, mapping, 1);
  if (patch) assign_to_record(storage_.resource(*mapping.target), ref_to_patch(*patch));
}

}  // namespace orrery::detail
