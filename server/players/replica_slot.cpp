#include "players/replica_slot.hpp"

#include <algorithm>
#include <cmath>

#include "players/byte_edits.hpp"
#include "views/shared_values.hpp"

namespace orrery::server {
namespace {

/// A client can then do all of its arithmetic in doubles.
constexpr double max_count = 0x1p48;

std::uint64_t rounded_count(double value, double scale) {
  const double count = std::isnan(value) ? 0 : std::clamp(value * scale, -max_count, max_count);
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::nearbyint(count)));
}

template <class V>
const V& cell_at(const ReplicaTable::Cells& cells, std::size_t row) {
  return static_cast<const V*>(cells.first)[row];
}

template <class V>
std::uint64_t widened(const ReplicaTable::Cells& cells, std::size_t row) {
  using Wide = std::conditional_t<std::is_signed_v<V>, std::int64_t, std::uint64_t>;
  return static_cast<std::uint64_t>(Wide{cell_at<V>(cells, row)});
}

/// Returns an integer, an entity's id, a rounded float's count, or any other float's bits.
std::uint64_t number_at(const ReplicaTable::Cells& cells, std::size_t row) {
  switch (cells.type) {
    case FieldType::f32:
      return cells.scale == 0 ? std::bit_cast<std::uint32_t>(cell_at<float>(cells, row))
                              : rounded_count(cell_at<float>(cells, row), cells.scale);
    case FieldType::f64:
      return cells.scale == 0 ? std::bit_cast<std::uint64_t>(cell_at<double>(cells, row))
                              : rounded_count(cell_at<double>(cells, row), cells.scale);
    case FieldType::boolean:
    case FieldType::u8:
      return widened<std::uint8_t>(cells, row);
    case FieldType::u16:
      return widened<std::uint16_t>(cells, row);
    case FieldType::u32:
      return widened<std::uint32_t>(cells, row);
    case FieldType::i8:
      return widened<std::int8_t>(cells, row);
    case FieldType::i16:
      return widened<std::int16_t>(cells, row);
    case FieldType::i32:
      return widened<std::int32_t>(cells, row);
    case FieldType::entity:
      return cell_at<Entity>(cells, row).id();
    default:
      return widened<std::uint64_t>(cells, row);
  }
}

std::span<const std::byte> blob_at(const ReplicaTable::Cells& cells, std::size_t row) {
  if (cells.type == FieldType::compound) return cell_at<Packed>(cells, row).bytes;
  if (cells.type == FieldType::bytes) return cell_at<Bytes>(cells, row);
  return std::as_bytes(std::span(cell_at<std::string>(cells, row)));
}

}  // namespace

/// Writes a slot's fields in order. Each function returns whether its field has changed.
class ReplicaSlot::FieldWriter {
 public:
  FieldWriter(BitWriter& out, ReplicaSlot& slot)
      : out_(out), number_(slot.numbers_.data()), blob_(slot.blobs_.data()) {}

  bool cell(const ReplicaTable::Cells& cells, std::size_t row, bool is_new) {
    if (!travels_as_bytes(cells.type)) return number(cells, number_at(cells, row), is_new);
    if (cells.shared == nullptr || !(*cells.shared)[row]) return blob(blob_at(cells, row));
    const std::shared_ptr<const SharedValue>& shared = (*cells.shared)[row];
    return blob(shared->packed.bytes, Blob(shared, &shared->packed.bytes));
  }

  /// `kept` holds the bytes, unless they have to be copied.
  bool blob(std::span<const std::byte> bytes, Blob kept = nullptr) {
    Blob& held = *blob_++;
    const std::span before = held ? std::span(*held) : std::span<const std::byte>();
    const bool changed = (!kept || kept != held) && !same_bytes(before, bytes);
    out_.bit(changed);
    if (changed) write_byte_edits(out_, before, bytes);
    if (kept) {
      held = std::move(kept);
    } else if (changed) {
      held = std::make_shared<const Bytes>(bytes.begin(), bytes.end());
    }
    return changed;
  }

 private:
  bool number(const ReplicaTable::Cells& cells, std::uint64_t value, bool is_new) {
    Number& held = *number_++;
    const std::uint64_t change = value - std::exchange(held.value, value);
    out_.bit(change != 0);
    if (change == 0) return false;
    if (cells.scale != 0) {
      out_.sint(static_cast<std::int64_t>(change - held.step));
      held.step = is_new ? 0 : change;
    } else if (cells.type == FieldType::f32 || cells.type == FieldType::f64) {
      out_.bits(value, cells.type == FieldType::f32 ? 32 : 64);
    } else if (cells.type == FieldType::entity) {
      out_.entity(Entity(value));
    } else {
      out_.sint(static_cast<std::int64_t>(change));
    }
    return true;
  }

  BitWriter& out_;
  Number* number_;
  Blob* blob_;
};

bool ReplicaSlot::write_changes(BitWriter& out, const PlayerSchema& schema,
                                const SlotSource& source) {
  bool changed = !std::ranges::equal(types_, source.types());
  out.bit(changed);
  TypeList gained;
  if (changed) {
    gained = change_types(schema, source.types());
    for (std::size_t i = 0; i < schema.types.size(); ++i) {
      out.bit(std::ranges::binary_search(types_, i));
    }
  }

  FieldWriter fields(out, *this);
  std::size_t relations = 0;
  for (const std::uint8_t index : types_) {
    const PlayerSchema::Replicated& type = schema.types[index];
    if (type.numbers + type.blobs == 0) continue;
    const std::size_t start = out.position();
    out.bit(true);
    bool any = false;
    if (type.type->kind() == Kind::relation) {
      any = fields.blob(source.override->links[relations++]);
    } else {
      const bool is_new = !gained.empty() && std::ranges::binary_search(gained, index);
      const std::span cells(&source.table->cells[source.table->first_cell[index]],
                            type.fields.size());
      for (const ReplicaTable::Cells& field : cells) any |= fields.cell(field, source.row, is_new);
    }
    changed |= any;
    if (any) continue;
    out.rewind(start);
    out.bit(false);
  }
  return changed;
}

TypeList ReplicaSlot::change_types(const PlayerSchema& schema, const TypeList& next) {
  TypeList gained;
  ReplicaSlot result;
  std::size_t old = 0;
  std::span<const Number> old_numbers(numbers_.data(), numbers_.size());
  std::span<const Blob> old_blobs = blobs_;
  for (const std::uint8_t index : next) {
    for (; old < types_.size() && types_[old] < index; ++old) {
      old_numbers = old_numbers.subspan(schema.types[types_[old]].numbers);
      old_blobs = old_blobs.subspan(schema.types[types_[old]].blobs);
    }
    const PlayerSchema::Replicated& type = schema.types[index];
    if (old < types_.size() && types_[old] == index) {
      std::ranges::copy(old_numbers.first(type.numbers), std::back_inserter(result.numbers_));
      std::ranges::copy(old_blobs.first(type.blobs), std::back_inserter(result.blobs_));
    } else {
      gained.push_back(index);
      result.numbers_.resize(result.numbers_.size() + type.numbers);
      result.blobs_.resize(result.blobs_.size() + type.blobs);
    }
  }
  result.types_ = next;
  *this = std::move(result);
  return gained;
}

}  // namespace orrery::server
