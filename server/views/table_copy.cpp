#include "views/table_copy.hpp"

#include <algorithm>
#include <deque>
#include <orrery/host/cell_view.hpp>
#include <orrery/world.hpp>

#include "views/column_batch.hpp"
#include "views/part_reader.hpp"
#include "views/row_picker.hpp"

namespace orrery::server {
namespace {

/// Every column starts on a multiple of the widest cell.
std::size_t column_bytes(std::size_t rows, std::size_t width) { return (rows * width + 7) / 8 * 8; }

std::size_t segment_bytes(const Matches::InChunk& in, std::span<const ComponentFields> projection) {
  std::size_t bytes = column_bytes(in.count, sizeof(Entity));
  for (const auto& [type, fields] : projection) {
    if (type->kind() != Kind::component || !in.chunk.has(*type)) continue;
    for (const FieldRef& field : fields) {
      if (is_batched(field)) bytes += column_bytes(in.count, fixed_bytes(field.field().type()));
    }
  }
  return bytes;
}

}  // namespace

/// Fills one segment.
class TableCopy::SegmentCopier {
 public:
  SegmentCopier(const World& world, Budget& budget, const Matches::InChunk& in, std::byte* buffer,
                Segment& segment)
      : world_(world), budget_(budget), in_(in), picker_(in), next_(buffer), segment_(segment) {
    const void* const ids = pick(in.chunk.id_column(), sizeof(Entity));
    segment.entities = {static_cast<const Entity*>(ids), in.count};
  }

  void add_table_component(const ComponentFields& named) {
    if (!in_.chunk.has(*named.type)) return;
    Part& part = segment_.parts.emplace_back(Part{&named});
    part.cells.reserve(named.fields.size());
    for (const FieldRef& field : named.fields) {
      if (is_batched(field)) {
        part.cells.push_back(pick(in_.chunk.column(field), fixed_bytes(field.field().type())));
      } else {
        add_column(part, world_.gather(segment_.entities, field));
      }
    }
  }

  /// `holders` matches the entities that have the sparse component or the relation.
  void add_records(const ComponentFields& named, const host::CompiledQuery& holders) {
    Part part{&named};
    std::vector<Entity> owners;
    for (const std::uint32_t row : rows_that_have(*named.type, holders)) {
      const Entity owner = segment_.entities[row];
      if (named.type->kind() == Kind::relation) {
        std::ranges::copy(world_.targets(owner, *named.type), std::back_inserter(part.targets));
      }
      const std::size_t values = std::max(part.targets.size(), owners.size() + 1);
      owners.resize(values, owner);
      part.rows.resize(values, row);
    }
    if (owners.empty()) return;
    charge(std::span(part.rows).size_bytes() + std::span(part.targets).size_bytes());
    for (const FieldRef& field : named.fields) {
      add_column(part, part.targets.empty() ? world_.gather(owners, field)
                                            : gather_links(owners, part.targets, field));
    }
    segment_.parts.push_back(std::move(part));
  }

  /// The size of what was copied outside the buffer.
  [[nodiscard]] std::size_t charged() const { return charged_; }

 private:
  const void* pick(host::ColumnView from, std::size_t width) {
    picker_.pick(from, width, next_);
    return std::exchange(next_, next_ + column_bytes(in_.count, width));
  }

  [[nodiscard]] std::vector<std::uint32_t> rows_that_have(
      const Type& type, const host::CompiledQuery& holders) const {
    const bool few = in_.count < in_.chunk.size() / 8;
    const host::RowMask mask = few ? host::RowMask() : holders.mask(in_.chunk);
    std::vector<std::uint32_t> rows;
    if (!few && std::ranges::count(mask, 0U) == std::ssize(mask)) return rows;
    for (std::uint32_t i = 0; i < in_.count; ++i) {
      const std::uint32_t row = picker_.row(i);
      if (few ? world_.has(segment_.entities[i], type) : (mask[row / 64] >> row % 64 & 1) != 0) {
        rows.push_back(i);
      }
    }
    return rows;
  }

  [[nodiscard]] Column gather_links(std::span<const Entity> sources,
                                    std::span<const Entity> targets, const FieldRef& field) const {
    Column column(field.shape().type(), sources.size());
    for (std::size_t i = 0; i < sources.size(); ++i) {
      column.set(i, host::CellView(world_, field, sources[i], targets[i]).value());
    }
    return column;
  }

  /// A column's values stay where they are when it is moved.
  void add_column(Part& part, Column column) {
    charge(column.size() * fixed_bytes(column.type()) + text_bytes(column));
    part.cells.push_back(column.data(column.type()));
    part.columns.push_back(std::move(column));
  }

  void charge(std::size_t bytes) {
    segment_.leases.push_back(budget_.take(bytes));
    charged_ += bytes;
  }

  const World& world_;
  Budget& budget_;
  const Matches::InChunk& in_;
  RowPicker picker_;
  std::byte* next_;
  Segment& segment_;
  std::size_t charged_ = 0;
};

std::size_t TableCopy::buffer_bytes(const Matches& matches,
                                    std::span<const ComponentFields> projection) {
  std::size_t bytes = 0;
  for (const Matches::InChunk& in : matches.chunks) bytes += segment_bytes(in, projection);
  return bytes;
}

TableCopy::TableCopy(const StateMachine& state, const Matches& matches,
                     std::vector<ComponentFields> projection, CopyBuffers::Buffer buffer,
                     Budget& budget)
    : projection_(std::move(projection)),
      buffer_(std::move(buffer)),
      segments_(matches.chunks.size()) {
  static_assert(std::is_nothrow_move_constructible_v<Column>);
  std::vector<std::size_t> offsets;
  offsets.reserve(segments_.size());
  for (const Matches::InChunk& in : matches.chunks) {
    offsets.push_back(bytes_.fetch_add(segment_bytes(in, projection_)));
  }
  std::deque<host::CompiledQuery> holders;
  for (const auto& [type, fields] : projection_) {
    if (type->kind() != Kind::component) holders.emplace_back(state.world(), Selector{{{type}}});
  }
  state.parallel_for(segments_.size(), [&](std::size_t i) {
    SegmentCopier copier(state.world(), budget, matches.chunks[i], buffer_.get() + offsets[i],
                         segments_[i]);
    auto next_holders = holders.cbegin();
    for (const ComponentFields& named : projection_) {
      named.type->kind() == Kind::component ? copier.add_table_component(named)
                                            : copier.add_records(named, *next_holders++);
    }
    bytes_ += copier.charged();
  });
}

std::vector<RowRun> TableCopy::all_rows() const {
  std::vector<RowRun> runs(segments_.size());
  for (std::uint32_t i = 0; i < runs.size(); ++i) {
    runs[i] = {i, 0, static_cast<std::uint32_t>(segments_[i].entities.size())};
  }
  return runs;
}

const TableCopy::Part* TableCopy::Segment::find(const Type& type) const {
  const auto found =
      std::ranges::find(parts, &type, [](const Part& part) { return part.named->type; });
  return found == parts.end() ? nullptr : &*found;
}

std::pair<std::size_t, std::size_t> TableCopy::Part::values_of(RowRun run) const {
  if (rows.empty()) return {run.first, run.count};
  const auto first = std::ranges::lower_bound(rows, run.first);
  return {first - rows.begin(), std::lower_bound(first, rows.end(), run.first + run.count) - first};
}

Scalar TableCopy::Part::value(std::size_t field, std::size_t index) const {
  return with_value_type(named->fields[field].shape().type(), [&]<class V>() {
    return Scalar(std::in_place_type<V>, static_cast<const V*>(cells[field])[index]);
  });
}

bool can_copy_tables(std::span<const ComponentFields> projection) {
  return std::ranges::none_of(projection, [](const ComponentFields& named) {
    return std::ranges::any_of(named.fields, needs_walk);
  });
}

}  // namespace orrery::server
