#pragma once

#include <algorithm>
#include <span>

#include "players/bit_writer.hpp"
#include "players/replica_rows.hpp"

namespace orrery::server {

/// What a player may see of one entity, or of the resources, in one frame.
struct SlotSource {
  /// What differs from the table, for a row that has relations or a type that is hidden.
  struct Override {
    TypeList types;
    /// The packed links of each relation among `types`, in order.
    std::vector<Bytes> links;
  };

  static constexpr std::uint16_t not_shared = UINT16_MAX;

  const ReplicaTable* table = nullptr;
  const Override* override = nullptr;
  std::uint32_t row = 0;
  Reach reach = Reach::own;
  /// Its place in the frame's SharedChanges.
  std::uint16_t shared_row = not_shared;

  [[nodiscard]] const TypeList& types() const {
    return override == nullptr ? table->types : override->types;
  }
};

struct EntityRow {
  Entity entity;
  SlotSource source;
};

/// What a client holds in one slot of its copy. The socket is reliable and ordered, so that is
/// whatever was last written.
class ReplicaSlot {
 public:
  enum class Likeness : std::uint8_t {
    different,
    /// Both hold the same values, but would not predict the same next ones.
    same_values,
    equal,
  };

  [[nodiscard]] Likeness compare(const ReplicaSlot& other) const;

  /// Writes `prefix` and then the slot's types and fields, and takes them as the client's. Returns
  /// false if nothing has changed, and what it wrote can then be dropped.
  bool write_changes(BitWriter& out, BitWriter::Code prefix, const PlayerSchema& schema,
                     const SlotSource& source) {
    if (source.override == nullptr && source.table->has_only_deltas &&
        has_types(source.table->types)) {
      return write_deltas(out, prefix, *source.table, source.row);
    }
    out.put(prefix);
    return write_any_changes(out, schema, source);
  }

 private:
  struct Number {
    std::uint64_t value = 0;
    /// A rounded float's last change, which predicts the next.
    std::uint64_t step = 0;

    friend bool operator==(const Number&, const Number&) = default;
  };
  /// Null is empty. A large value is shared with the view, so its address shows that it is
  /// unchanged.
  using Blob = std::shared_ptr<const Bytes>;
  class FieldWriter;

  [[nodiscard]] bool has_types(const TypeList& types) const {
    // Naming the comparison keeps it inline. For so few bytes, memcmp would cost more.
    return std::ranges::equal(types_, types, std::equal_to());
  }
  bool write_any_changes(BitWriter& out, const PlayerSchema& schema, const SlotSource& source);
  /// The fast path, for a slot that keeps its types, whose fields are all integers or rounded.
  bool write_deltas(BitWriter& out, BitWriter::Code prefix, const ReplicaTable& table,
                    std::size_t row);
  /// Returns the types that the slot has gained.
  TypeList change_types(const PlayerSchema& schema, const TypeList& next);

  TypeList types_;
  /// The fields of each type in turn.
  absl::InlinedVector<Number, 3> numbers_;
  std::vector<Blob> blobs_;
};

}  // namespace orrery::server
