#include "schedule/placeholder_resolver.hpp"

#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

// A world of 2^31 entities in chunks of 64 rows makes 2^25 jobs. The system's number may overflow
// its bits, which is harmless: they only keep one system's placeholder from resolving in another.
constexpr unsigned spawn_bits = 28;
constexpr unsigned job_bits = 26;

std::uint64_t low_bits(std::uint64_t value, unsigned count) {
  return value & ((std::uint64_t{1} << count) - 1);
}

}  // namespace

std::uint64_t PlaceholderResolver::first_of(const System& system, std::size_t job) {
  return std::uint64_t{1} << 63 | (system.number << job_bits | job) << spawn_bits;
}

void PlaceholderResolver::resolve(System& system) {
  prepare_commands(system);
  if (spawned_.empty()) return;
  system_bits_ = first_of(system, 0) >> (job_bits + spawn_bits);
  for (std::size_t job = 0; job < system.run.jobs; ++job) {
    replace_in_commands(*system.run.buffers[job]);
  }
  for (const Access& access : system.signature.accesses) {
    if (access.writes && access.scope != Access::Scope::emit) replace_in_world(*access.type);
  }
}

void PlaceholderResolver::prepare_commands(System& system) {
  spawned_.clear();
  job_starts_.assign(1, 0);
  for (std::size_t job = 0; job < system.run.jobs; ++job) {
    CommandBuffer& buffer = *system.run.buffers[job];
    for (Command& command : buffer.commands()) {
      const bool spawns = command.op == Command::Op::spawn;
      try {
        for (ComponentRef& ref : buffer.refs(command)) {
          if (ref.type == nullptr) ref.type = &core_.resolve(*ref.key);
        }
      } catch (const Error& error) {
        system.run.fail(error.what());
        command.op = Command::Op::dropped;
      }
      if (!spawns) continue;
      spawned_.push_back(command.op == Command::Op::dropped ? Entity{}
                                                            : core_.storage.entities.reserve());
    }
    job_starts_.push_back(spawned_.size());
  }
}

bool PlaceholderResolver::replace(Entity& entity) const {
  if (entity.id() >> (job_bits + spawn_bits) != system_bits_) return false;
  const std::size_t job = low_bits(entity.id() >> spawn_bits, job_bits);
  if (job + 1 >= job_starts_.size()) return false;
  const std::size_t position = job_starts_[job] + low_bits(entity.id(), spawn_bits);
  if (position >= job_starts_[job + 1]) return false;
  entity = spawned_[position];
  return true;
}

bool PlaceholderResolver::replace_in_record(const Type& type, void* record) const {
  bool replaced = false;
  for (const FieldLayout& field : type.layout().entity_fields()) {
    replaced = replace(*reinterpret_cast<Entity*>(field.address_in(record))) || replaced;
  }
  return replaced;
}

void PlaceholderResolver::replace_in_commands(CommandBuffer& buffer) const {
  for (Command& command : buffer.commands()) {
    if (command.op == Command::Op::dropped) continue;
    replace(command.entity);
    replace(command.target);
    for (const ComponentRef& ref : buffer.refs(command)) {
      if (ref.record != nullptr) replace_in_record(*ref.type, const_cast<void*>(ref.record));
    }
  }
}

void PlaceholderResolver::replace_in_world(const Type& type) const {
  if (is_message(type)) {
    for (EventBatch::Tracked& tracked : core_.events.of(type).tracked()) {
      if (tracked.reply) replace_in_record(tracked.reply->type(), tracked.reply->record());
    }
    return;
  }
  if (type.layout().entity_fields().empty()) return;
  if (is_table(type)) replace_in_tables(type);
  if (is_sparse(type)) {
    core_.storage.sparse(type).each([&](SparseEntry& entry) {
      if (replace_in_record(type, entry.record())) entry.changed = core_.storage.clock.now();
    });
  }
  if (is_relation(type)) {
    core_.storage.relations(type).each([&](auto& link) { replace_in_record(type, link.record()); });
  }
  if (is_resource(type)) replace_in_record(type, core_.storage.resource(type));
}

void PlaceholderResolver::replace_in_tables(const Type& type) const {
  for (const auto& archetype : core_.storage.archetypes.all()) {
    if (!archetype->has(type)) continue;
    for (const auto& chunk : archetype->chunks()) {
      for (const FieldLayout& field : type.layout().entity_fields()) {
        auto* const column = reinterpret_cast<Entity*>(chunk->cell(type, field, 0));
        for (std::uint32_t row = 0; row < chunk->size; ++row) {
          if (replace(column[row])) core_.storage.tables.mark_changed({chunk.get(), row}, type);
        }
      }
    }
  }
}

}  // namespace orrery::detail
