#include "views/column_batch.hpp"

#include <algorithm>
#include <orrery/world.hpp>

#include "views/windows.hpp"

namespace orrery::server {
namespace {

template <class V>
void pick(std::span<const std::uint32_t> rows, const V* from, V* to) {
  for (const std::uint32_t row : rows) *to++ = from[row];
}

}  // namespace

void ColumnBatch::reset(std::span<const ComponentFields> projection) {
  entities_.clear();
  if (std::ranges::equal(copies_, projection, {}, &ComponentCopy::component)) return;
  copies_.clear();
  for (const ComponentFields& component : projection) {
    ComponentCopy& copy = copies_.emplace_back(ComponentCopy{component});
    for (const FieldRef& field : component.fields) copy.columns.emplace_back(field.field().type());
  }
}

void ColumnBatch::append(const host::ChunkView& window, std::span<const std::uint32_t> rows) {
  const std::size_t first = size();
  entities_.resize(first + rows.size());
  pick(rows, window.entities().data(), entities_.data() + first);
  for (auto& [component, present, columns] : copies_) {
    const bool has_it = window.has(*component.type);
    present.resize(first);
    present.resize(size(), has_it ? 1 : 0);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      Column& column = columns[i];
      if (column.size() < size()) column.resize(entities_.capacity());
      if (!has_it) continue;
      const host::ColumnView cells = window.column(component.fields[i]);
      with_value_type(column.type(), [&]<class V>() {
        std::ranges::transform(rows, column.as<V>().data() + first,
                               [cells](std::uint32_t row) { return cells.at<V>(row); });
      });
    }
  }
}

void ColumnBatch::assign(const ColumnBatch& from, std::span<const std::uint32_t> rows) {
  entities_.resize(rows.size());
  pick(rows, from.entities_.data(), entities_.data());
  for (std::size_t number = 0; number < copies_.size(); ++number) {
    const ComponentCopy& source = from.copies_[number];
    ComponentCopy& copy = copies_[number];
    copy.present.resize(rows.size());
    pick(rows, source.present.data(), copy.present.data());
    for (std::size_t i = 0; i < copy.columns.size(); ++i) {
      Column& column = copy.columns[i];
      column.resize(rows.size());
      with_value_type(column.type(), [&]<class V>() {
        pick(rows, source.columns[i].as<V>().data(), column.as<V>().data());
      });
    }
  }
}

void ColumnBatch::prefetch(std::size_t first, std::size_t end) const {
  const auto fetch = [&](const void* cells, std::size_t width) {
    constexpr std::size_t cache_line = 64;
    for (std::size_t byte = first * width; byte < end * width; byte += cache_line) {
      __builtin_prefetch(static_cast<const std::byte*>(cells) + byte);
    }
  };
  fetch(entities_.data(), sizeof(Entity));
  for (const ComponentCopy& copy : copies_) {
    for (const Column& column : copy.columns)
      fetch(column.data(column.type()), fixed_bytes(column.type()));
  }
}

std::size_t BatchReader::index_of(const Type& type) const {
  const std::vector<ColumnBatch::ComponentCopy>& copies = batches_[0]->copies_;
  const auto type_of = [](const ColumnBatch::ComponentCopy& copy) { return copy.component.type; };
  return std::ranges::find(copies, &type, type_of) - copies.begin();
}

bool BatchReader::has(RowRef ref, const Type& type) const {
  if (type.kind() != Kind::component) return world_.has(entity_of(ref), type);
  return batches_[ref.batch]->copies_[index_of(type)].present[ref.row] != 0;
}

Column BatchReader::gather(std::span<const RowRef> refs, const FieldRef& field) const {
  if (!is_batched(field)) return world_.gather(entities_of(refs), field);
  const std::size_t copy = index_of(*field.type);
  const std::vector<FieldRef>& fields = batches_[0]->copies_[copy].component.fields;
  const std::size_t number = std::ranges::find(fields, field) - fields.begin();
  Column column(field.field().type(), refs.size());
  with_value_type(column.type(), [&]<class V>() {
    std::array<const V*, max_shards> cells{};
    for (std::size_t i = 0; i < batches_.size(); ++i) {
      cells.at(i) = batches_[i]->copies_[copy].columns[number].as<V>().data();
    }
    std::ranges::transform(refs, column.as<V>().begin(),
                           [&](RowRef ref) { return cells[ref.batch][ref.row]; });
  });
  return column;
}

std::vector<Entity> BatchReader::entities_of(std::span<const RowRef> refs) const {
  std::vector<Entity> entities(refs.size());
  std::ranges::transform(refs, entities.begin(), [this](RowRef ref) { return entity_of(ref); });
  return entities;
}

}  // namespace orrery::server
