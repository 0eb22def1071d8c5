#include "players/replica_slot.hpp"

#include <algorithm>

#include "players/byte_edits.hpp"
#include "views/shared_values.hpp"

namespace orrery::server {
namespace {

template <class V>
const V& cell_at(const ReplicaTable::Cells& cells, std::size_t row) {
  return static_cast<const V*>(cells.first)[row];
}

std::span<const std::byte> blob_at(const ReplicaTable::Cells& cells, std::size_t row) {
  if (cells.type == FieldType::compound) return cell_at<Packed>(cells, row).bytes;
  if (cells.type == FieldType::bytes) return cell_at<Bytes>(cells, row);
  return std::as_bytes(std::span(cell_at<std::string>(cells, row)));
}

std::span<const std::byte> bytes_in(const std::shared_ptr<const Bytes>& blob) {
  return blob ? std::span(*blob) : std::span<const std::byte>();
}

}  // namespace

/// Writes a slot's fields in order. Each function returns whether its field has changed.
class ReplicaSlot::FieldWriter {
 public:
  FieldWriter(BitWriter& out, ReplicaSlot& slot)
      : out_(out), number_(slot.numbers_.data()), blob_(slot.blobs_.data()) {}

  bool cell(const ReplicaTable::Cells& cells, std::size_t row, bool is_new) {
    if (!travels_as_bytes(cells.type)) return number(cells, cells.numbers[row], is_new);
    if (cells.shared == nullptr || !(*cells.shared)[row]) return blob(blob_at(cells, row));
    const std::shared_ptr<const SharedValue>& shared = (*cells.shared)[row];
    return blob(shared->packed.bytes, Blob(shared, &shared->packed.bytes));
  }

  /// `kept` holds the bytes, unless they have to be copied.
  bool blob(std::span<const std::byte> bytes, Blob kept = nullptr) {
    Blob& held = *blob_++;
    const std::span before = bytes_in(held);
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
    if (cells.is_rounded) {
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

ReplicaSlot::Likeness ReplicaSlot::compare(const ReplicaSlot& other) const {
  const auto same_blob = [](const Blob& a, const Blob& b) {
    return a == b || same_bytes(bytes_in(a), bytes_in(b));
  };
  if (!has_types(other.types_) ||
      !std::ranges::equal(numbers_, other.numbers_, {}, &Number::value, &Number::value) ||
      !std::ranges::equal(blobs_, other.blobs_, same_blob)) {
    return Likeness::different;
  }
  return numbers_ == other.numbers_ ? Likeness::equal : Likeness::same_values;
}

bool ReplicaSlot::write_any_changes(BitWriter& out, const PlayerSchema& schema,
                                    const SlotSource& source) {
  bool changed = !has_types(source.types());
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
      for (const ReplicaTable::Cells& field : source.table->cells_of(index))
        any |= fields.cell(field, source.row, is_new);
    }
    changed |= any;
    if (any) continue;
    out.rewind(start);
    out.bit(false);
  }
  return changed;
}

bool ReplicaSlot::write_deltas(BitWriter& out, BitWriter::Code prefix, const ReplicaTable& table,
                               std::size_t row) {
  // Codes gather in a register, so that most slots take one write.
  BitWriter::Code pending = prefix;
  const auto flush = [&] { out.put(std::exchange(pending, {})); };
  const auto add = [&](BitWriter::Code code) {
    if (pending.count + code.count > BitWriter::max_put) [[unlikely]]
      flush();
    pending = pending.then(code);
  };
  add({0, 1});
  bool changed = false;
  Number* held = numbers_.data();
  for (const auto [first, count] : table.cell_ranges) {
    if (count == 0) continue;
    const ReplicaTable::Cells* const cells = table.cells.data() + first;
    std::size_t same = 0;
    while (same < count && cells[same].numbers[row] == held[same].value) ++same;
    add({same < count ? 1U : 0U, 1});
    changed |= same < count;
    for (std::size_t i = 0; same < count && i < count; ++i) {
      const std::uint64_t value = cells[i].numbers[row];
      const std::uint64_t change = value - std::exchange(held[i].value, value);
      if (change == 0) {
        add({0, 1});
        continue;
      }
      const std::uint64_t delta =
          BitWriter::zigzag(static_cast<std::int64_t>(change - held[i].step));
      if (cells[i].is_rounded) held[i].step = change;
      if (delta < BitWriter::short_numbers) [[likely]] {
        add(BitWriter::Code{1, 1}.then(BitWriter::short_uint(delta)));
      } else {
        add({1, 1});
        flush();
        out.uint(delta);
      }
    }
    held += count;
  }
  if (changed) flush();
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
