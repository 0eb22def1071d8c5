// The sampled checksum of format 1, which only a replay of its records needs. Rows and slots are
// cut into groups, and each tick digests every n-th group, so n ticks cover them all. As in the
// world's hash, the digests start from type names and are summed, so the order of types does not
// affect the result.

#include <algorithm>
#include <bit>

#include "orrery/host/checksum.hpp"
#include "schedule/app_state.hpp"

namespace orrery::detail {
namespace {

constexpr std::uint32_t group_size = 256;

/// Visits the content of each scalar in a cell, since format 1 had a field for each.
template <class Visit>
void each_scalar(PackedView value, const Visit& visit) {
  if (value.shape().kind() == Shape::Kind::scalar) {
    return visit(value.bytes().subspan(value.shape().has_fixed_size() ? 0 : count_bytes));
  }
  for (const PackedView part : value) each_scalar(part, visit);
}

template <class Visit>
void each_scalar(const FieldLayout& field, const std::byte* cell, const Visit& visit) {
  if (field.type != FieldType::compound) return visit(field.content(cell));
  each_scalar({*field.shape, field.content(cell)}, visit);
}

/// Digests the groups that belong to the current tick's slice.
class Sampler {
 public:
  Sampler(const WorldCore& core, std::uint32_t slices, host::HashFunction hash)
      : core_(core), slices_(slices), slice_(core.tick.number % slices), hash_(hash) {}

  std::uint64_t digest() {
    for (const auto& archetype : core_.storage.archetypes.all()) {
      for (const auto& chunk : archetype->chunks()) add_groups(*chunk);
    }
    for (const Type* type : core_.registry.types()) add_records(*type);
    const EventCounts& events = core_.events.counts();
    return hash_value(std::array<std::uint64_t, 3>{core_.storage.entities.alive_count(),
                                                   events.emitted, events.cancelled},
                      sum_);
  }

 private:
  template <class T>
  [[nodiscard]] std::uint64_t hash_value(const T& value, std::uint64_t seed) const {
    return hash_(&value, sizeof(T), seed);
  }
  [[nodiscard]] std::uint64_t hash_name(const Type& type, std::uint64_t seed) const {
    return hash_(type.name().data(), type.name().size(), seed);
  }
  [[nodiscard]] std::uint64_t hash_record(const Type& type, const void* record,
                                          std::uint64_t seed) const {
    constexpr std::size_t max_bytes = 1024;
    std::uint64_t state = hash_name(type, seed);
    for (const FieldLayout& field : type.layout().fields()) {
      each_scalar(field, field.address_in(record), [&](std::span<const std::byte> bytes) {
        state = hash_(bytes.data(), std::min(bytes.size(), max_bytes), state + bytes.size());
      });
    }
    return state;
  }

  [[nodiscard]] std::uint64_t hash_columns(const FieldLayout& field, ColumnView cells,
                                           std::size_t rows, std::uint64_t state) const {
    if (!owns_memory(field.type) && cells.stride == field.bytes) {
      return hash_(cells.first, rows * field.bytes, state);
    }
    std::vector<Bytes> columns;
    for (std::size_t row = 0; row < rows; ++row) {
      std::size_t next = 0;
      each_scalar(field, cells[row], [&](std::span<const std::byte> bytes) {
        append(next < columns.size() ? columns[next] : columns.emplace_back(), bytes);
        ++next;
      });
    }
    for (const Bytes& column : columns) state = hash_(column.data(), column.size(), state);
    return state;
  }

  void add_groups(const Chunk& chunk) {
    const std::uint64_t groups = (chunk.size + group_size - 1) / group_size;
    for (; next_row_group_ < groups; next_row_group_ += slices_) {
      const std::size_t first = next_row_group_ * group_size;
      const std::size_t rows = std::min<std::size_t>(group_size, chunk.size - first);
      const std::uint64_t entities = hash_(chunk.entities() + first, rows * sizeof(Entity), 0);
      sum_ += entities;
      for (const Type* type : chunk.archetype->types()) {
        std::uint64_t state = hash_name(*type, entities);
        for (const FieldLayout& field : type->layout().fields()) {
          state = hash_columns(field, chunk.cells(*type, field, first), rows, state);
        }
        sum_ += state;
      }
    }
    next_row_group_ -= groups;
  }

  template <class Visit>
  void each_slot(const SlotBitset& slots, Visit visit) const {
    constexpr std::size_t words = group_size / 64;
    const std::uint64_t end = core_.storage.entities.slot_count();
    for (std::uint64_t first = slice_ * group_size; first < end; first += slices_ * group_size) {
      for (std::size_t word = 0; word < words; ++word) {
        for (auto bits = slots.words<words>(first / 64)[word]; bits != 0; bits &= bits - 1) {
          visit(static_cast<std::uint32_t>(first + word * 64 + std::countr_zero(bits)));
        }
      }
    }
  }

  void add_records(const Type& type) {
    const Storage& storage = core_.storage;
    if (is_sparse(type) && storage.sparse(type).size() != 0) {
      each_slot(storage.sparse(type).members(), [&](std::uint32_t index) {
        SparseEntry& entry = *storage.sparse(type).at(index);
        if (!storage.entities.alive(entry.owner)) return;
        sum_ += hash_record(type, entry.record(), entry.owner.id());
      });
    } else if (is_relation(type) && storage.relations(type).size() != 0) {
      const RelationStore& store = storage.relations(type);
      each_slot(store.linked(Direction::outgoing), [&](std::uint32_t index) {
        const Entity source = storage.entities.handle_at(index);
        store.each_of(source, Direction::outgoing, [&](RelationEntry& link) {
          sum_ += hash_record(type, link.record(), hash_value(link.target, source.id()));
        });
      });
    } else if (is_resource(type)) {
      const void* const record = storage.resource(type);
      if (!type.layout().equal(record, type.layout().defaults()))
        sum_ += hash_record(type, record, 0);
    }
  }

  const WorldCore& core_;
  std::uint64_t slices_;
  std::uint64_t slice_;
  /// The next group of rows to digest, counted from the start of the current chunk.
  std::uint64_t next_row_group_ = slice_;
  host::HashFunction hash_;
  std::uint64_t sum_ = 0;
};

}  // namespace
}  // namespace orrery::detail

namespace orrery::host {

using namespace detail;

std::uint64_t digest_sample(const App& app, std::uint32_t slices, HashFunction hash) {
  return Sampler(AppState::of(app).core, std::max(slices, 1U), hash).digest();
}

}  // namespace orrery::host
