#include "image/restore_storage.hpp"

#include <algorithm>

#include "schema/parts.hpp"

namespace orrery::detail {

void StorageRestorer::claim(Entity entity) {
  require_well_formed(storage_.entities.claim(entity), "an entity has no slot of its own");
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
}

void StorageRestorer::restore_archetype() {
  std::vector<const Route*> routes(in_.count(4));
  std::vector<Part> parts;
  for (std::size_t i = 0; i < routes.size(); ++i) {
    const Route* const route = routes[i] = &migration_.route(in_);
    require_well_formed(route->stored.kind == Kind::component && (i == 0 || routes[i - 1] < route),
                        "an archetype is no list of table components");
    if (route->target != nullptr) parts.push_back({.type = route->target});
  }
  std::vector<StoredTrack> tracks(in_.count(5));
  for (StoredTrack& track : tracks) {
    track = {&migration_.route(in_), in_.flag() ? Track::Of::additions : Track::Of::changes};
    require_well_formed(std::ranges::binary_search(routes, track.route),
                        "an archetype tracks what it lacks");
  }

  Archetype& archetype = storage_.archetypes.with(nullptr, parts);
  while (const std::size_t rows = in_.count(sizeof(Entity))) {
    append_rows(archetype, rows);
    for (const Route* route : routes) restore_columns(*route);
    for (const StoredTrack track : tracks) restore_stamps(track);
  }
}

void StorageRestorer::append_rows(Archetype& archetype, std::size_t rows) {
  const std::size_t present = storage_.entities.alive_count();
  if (present + rows > core_.options.max_entities) {
    throw over_limit("it has more entities than the limit of " +
                     std::to_string(core_.options.max_entities) + " (max_entities)");
  }
  entities_.resize(rows);
  in_.read(entities_.data(), rows * sizeof(Entity));
  runs_.clear();
  for (std::size_t done = 0; done < rows; done += runs_.back().count) {
    const Run run = runs_.emplace_back(archetype.append(rows - done, storage_.clock.now()));
    for (std::uint32_t i = 0; i < run.count; ++i) {
      const Entity entity = run.chunk->entities()[run.row + i] = entities_[done + i];
      claim(entity);
      storage_.entities.place(entity, *run.chunk, run.row + i);
    }
  }
}

void StorageRestorer::restore_columns(const Route& route) {
  if (route.unchanged && is_table(*route.target)) {
    for (const FieldLayout& field : route.target->layout().fields()) {
      for (const Run run : runs_) {
        in_.cells(field.type, run.chunk->cell(*route.target, field, run.row), run.count);
      }
    }
    return;
  }
  const std::optional<Patch> patch = migration_.read(in_, route, entities_.size());
  if (!patch) return;
  const Part part = part_of_patch(*patch);
  if (is_sparse(*route.target)) {
    for (std::size_t row = 0; row < entities_.size(); ++row) {
      storage_.write(entities_[row], part, row);
    }
    return;
  }
  std::size_t done = 0;
  for (const Run run : runs_) Tables::fill(run, {&part, 1}, std::exchange(done, done + run.count));
}

void StorageRestorer::restore_stamps(StoredTrack track) {
  const auto stamps = in_.array<std::uint32_t>(entities_.size());
  if (track.route->target == nullptr) return;
  for (std::size_t row = 0; row < stamps.size(); ++row) {
    stamp(entities_[row], {track.route->target, track.of}, stamps[row]);
  }
}

void StorageRestorer::stamp(Entity entity, Track track, std::uint32_t stamp) {
  if (is_sparse(*track.type)) {
    SparseEntry& entry = *storage_.sparse(*track.type).find(entity);
    (track.of == Track::Of::changes ? entry.changed : entry.added) = stamp;
    return;
  }
  // The chunk's newest stamp stays at the present, which no row's is later than.
  const Run row = storage_.entities.find(entity);
  if (Stamps* const stamps = row.chunk->stamps_of(track)) stamps->rows[row.row] = stamp;
}

void StorageRestorer::restore_sparse(const Route& route) {
  while (const std::size_t rows = in_.count(16)) {
    const auto owners = in_.array<Entity>(rows);
    const auto added = in_.array<std::uint32_t>(rows);
    const auto changed = in_.array<std::uint32_t>(rows);
    require_alive(owners);
    const std::optional<Patch> patch = migration_.read(in_, route, rows);
    if (!patch) continue;
    const Part part = part_of_patch(*patch);
    if (is_table(*route.target)) storage_.tables.extend(owners, {&part, 1});
    for (std::size_t row = 0; row < rows; ++row) {
      storage_.write(owners[row], part, row);
      stamp(owners[row], {route.target, Track::Of::additions}, added[row]);
      stamp(owners[row], {route.target, Track::Of::changes}, changed[row]);
    }
  }
}

// Both ends list their links in the order in which they were made, so they are made again in it.
void StorageRestorer::restore_links(const Route& route) {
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
    std::optional<Patch> patch = migration_.read(in_, route, rows);
    if (!patch) continue;
    for (std::size_t row = 0; row < rows; ++row) {
      links.push_back({numbers[row], sources[row], targets[row], blocks.size(), row});
    }
    blocks.push_back(*std::move(patch));
  }
  std::ranges::sort(links, {}, &Link::number);
  for (const Link& link : links) {
    RelationStore& store = storage_.relations(*route.target);
    require_well_formed(store.find(link.source, link.target) == nullptr, "a link is there twice");
    RelationEntry& made = store.insert(link.source, link.target, route.target->layout().defaults());
    assign_to_record(made.record(), part_of_patch(blocks[link.block]), link.row);
  }
}

void StorageRestorer::restore_resource(const Route& route) {
  const std::optional<Patch> patch = migration_.read(in_, route, 1);
  if (patch) assign_to_record(storage_.resource(*route.target), part_of_patch(*patch));
}

}  // namespace orrery::detail
