#include "views/shared_values.hpp"

#include <orrery/host/cell_view.hpp>
#include <utility>

namespace orrery::server {
namespace {

/// It is cheaper to copy a smaller value than to look it up.
constexpr std::size_t min_shared_bytes = 1024;

bool is_copy_of(const SharedValue& value, std::span<const std::byte> memory) {
  return same_bytes(value.memory.empty() ? value.packed.bytes : value.memory, memory);
}

/// `memory` is the cell's, and lasts only until the cell is read again.
std::shared_ptr<const SharedValue> copy_cell(const FieldRef& field, const host::CellView& cell,
                                             std::span<const std::byte> memory, Budget& budget) {
  budget.require_room(memory.size());
  SharedValue value{.field = field, .memory = {memory.begin(), memory.end()}};
  value.packed = std::get<Packed>(cell.value());
  if (same_bytes(value.memory, value.packed.bytes)) value.memory = Bytes();
  value.lease = budget.take(value.bytes());
  return std::make_shared<const SharedValue>(std::move(value));
}

}  // namespace

void SharedValues::add_column(QueryCopy::Table& table) {
  const std::size_t column = table.rows.columns.size();
  const FieldRef& field = table.rows.fields[column];
  const std::span small =
      table.rows.columns.emplace_back(FieldType::compound, table.rows.count).as<Packed>();
  const std::uint64_t revision = state_.stamp().revision;
  Entries* entries = entries_of(field, false);
  for (std::size_t row = 0; row < small.size(); ++row) {
    const Owner owner{table.entity(row), table.target(row)};
    const Entry known = entry_of(entries, owner);
    std::shared_ptr<const SharedValue> value = known.value.lock();
    if (!value || known.revision != revision) {
      const host::CellView cell(state_.world(), field, owner.first, owner.second);
      const std::span<const std::byte> memory = cell.memory();
      if (memory.size() < min_shared_bytes) {
        small[row] = std::get<Packed>(cell.value());
        continue;
      }
      if (!value || !is_copy_of(*value, memory)) value = copy_cell(field, cell, memory, responses_);
      if (entries == nullptr) entries = entries_of(field, true);
      value = publish(*entries, owner, std::move(value));
    }
    table.shared.try_emplace(column, small.size()).first->second[row] = std::move(value);
  }
}

void SharedValues::share_last_column(QueryCopy::Table& table) {
  const std::size_t column = table.rows.columns.size() - 1;
  const FieldRef& field = table.rows.fields[column];
  const std::span cells = table.rows.columns[column].as<Packed>();
  Entries* entries = nullptr;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].bytes.size() < min_shared_bytes) continue;
    if (entries == nullptr) entries = entries_of(field, true);
    const Owner owner{table.entity(row), table.target(row)};
    SharedValue read{.field = field, .packed = std::exchange(cells[row], {})};
    std::shared_ptr<const SharedValue> value = entry_of(entries, owner).value.lock();
    if (!value || !same_bytes(value->packed.bytes, read.packed.bytes)) {
      read.lease = responses_.take(read.bytes());
      value = std::make_shared<const SharedValue>(std::move(read));
    }
    table.shared.try_emplace(column, cells.size()).first->second[row] =
        publish(*entries, owner, std::move(value));
  }
}

void SharedValues::forget_unused() {
  for (auto& [field, entries] : fields_) {
    std::erase_if(entries, [](const auto& entry) { return entry.second.value.expired(); });
  }
  std::erase_if(fields_, [](const auto& field) { return field.second.empty(); });
}

SharedValues::Entries* SharedValues::entries_of(const FieldRef& field, bool add) {
  FieldKey key(field.type, field.full_name());
  const std::lock_guard lock(mutex_);
  if (add) return &fields_[std::move(key)];
  const auto found = fields_.find(key);
  return found == fields_.end() ? nullptr : &found->second;
}

SharedValues::Entry SharedValues::entry_of(const Entries* entries, Owner owner) {
  if (entries == nullptr) return {};
  const std::lock_guard lock(mutex_);
  const auto found = entries->find(owner);
  return found == entries->end() ? Entry{} : found->second;
}

std::shared_ptr<const SharedValue> SharedValues::publish(Entries& entries, Owner owner,
                                                         std::shared_ptr<const SharedValue> value) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries[owner];
  const std::uint64_t revision = state_.stamp().revision;
  if (auto rival = entry.value.lock(); rival && entry.revision == revision) return rival;
  entry = {value, revision};
  return value;
}

}  // namespace orrery::server
