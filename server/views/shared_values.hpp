#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "state/state_machine.hpp"
#include "views/capture.hpp"
#include "views/delta_edit.hpp"

namespace orrery::server {

/// One copy of a large compound value, which all the views that hold the value share.
struct SharedValue {
  FieldRef field;
  Packed packed;
  /// The value as it lay in the world, if that differs from `packed`.
  Bytes memory;
  Lease lease;

  /// The edits that lead here from an earlier value, so that the first encoder to need them works
  /// them out for all. The tick thread never takes the lock.
  struct KeptEdits {
    std::mutex mutex;
    std::weak_ptr<const SharedValue> from;
    std::shared_ptr<const DeltaEdits> edits;
  };
  std::unique_ptr<KeptEdits> kept = std::make_unique<KeptEdits>();

  [[nodiscard]] PackedView view() const { return {field.shape(), packed}; }
  [[nodiscard]] std::size_t bytes() const { return packed.bytes.size() + memory.size(); }
};

/// Returns a cell's shared value, or null if the value is in the table's own column.
inline const std::shared_ptr<const SharedValue>* shared_value_of(const QueryCopy::Table& table,
                                                                 std::size_t column,
                                                                 std::size_t row) {
  const auto values = table.shared.find(column);
  return values == table.shared.end() || !values->second[row] ? nullptr : &values->second[row];
}

/// Returns the value of a cell in a compound column, wherever it is.
inline const Packed& packed_of(const QueryCopy::Table& table, std::size_t column, std::size_t row) {
  const auto* const shared = shared_value_of(table, column, row);
  return shared != nullptr ? (*shared)->packed : table.rows.columns[column].as<Packed>()[row];
}

/// Copies compound values for views. A large one is compared with the world once in a revision,
/// however many views hold it, and is copied only if it has changed. Workers may gather at once.
class SharedValues {
 public:
  SharedValues(const StateMachine& state, Budget& responses)
      : state_(state), responses_(responses) {}

  /// Adds the table's next column, whose field is compound.
  void add_column(QueryCopy::Table& table);
  /// Shares the large values of the table's last column, which was read in this revision.
  void share_last_column(QueryCopy::Table& table);
  /// No worker may be gathering.
  void forget_unused();

 private:
  struct Entry {
    std::weak_ptr<const SharedValue> value;
    /// The revision at which the value was last found equal to the world.
    std::uint64_t revision = 0;
  };
  /// A row's entity and target.
  using Owner = std::pair<Entity, Entity>;
  using Entries = std::map<Owner, Entry>;
  /// A field's type, index and path.
  using FieldKey = std::pair<const Type*, std::string>;

  /// Returns the field's entries, or null if it has none and `add` is false.
  Entries* entries_of(const FieldRef& field, bool add);
  Entry entry_of(const Entries* entries, Owner owner);
  /// Records a value that equals the world, and returns it, or the copy of a worker that came
  /// first.
  std::shared_ptr<const SharedValue> publish(Entries& entries, Owner owner,
                                             std::shared_ptr<const SharedValue> value);

  const StateMachine& state_;
  Budget& responses_;
  std::mutex mutex_;
  std::map<FieldKey, Entries> fields_;
};

}  // namespace orrery::server
