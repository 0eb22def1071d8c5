#pragma once

#include <map>
#include <tuple>

#include "daemon.hpp"

namespace orrery::e2e {

using Json = google::protobuf::Value;

/// Prints a value with its keys in order, so that equal values have equal text. A string that is
/// the whole value gets no quotes.
std::string text_of(const Json& value);

/// All that a client holds of a view or a query, kept as world.proto says. It fails the test if a
/// message does not fit what it holds.
class Replica {
 public:
  Replica() = default;
  /// Holds the result of a query.
  Replica(const Daemon& daemon, const QueryRequest& request);

  void apply(const ViewDelta& delta);

  /// Returns the value of an entity's column, or with the entity 0 of a resource's.
  [[nodiscard]] const Json& at(std::uint64_t entity, const std::string& field) const;
  /// Returns a sorted line for each row: "ID Type.field=VALUE ...", "Type ID -> TARGET ..." for a
  /// relation, and "Type ..." for a resource.
  [[nodiscard]] Lines lines() const;
  [[nodiscard]] std::size_t edits_applied() const { return edits_applied_; }

 private:
  /// The type, which is empty for an entity; the entity; and the target.
  using RowKey = std::tuple<std::string, std::uint64_t, std::uint64_t>;

  static RowKey key_of(const Table& table, int row, bool of_entities);
  static RowKey key_of(std::uint64_t entity, std::uint64_t target, const std::string& field);
  void write(const Table& table, bool of_entities);
  void forget(const RowKey& key);
  void apply(const FieldEdits& edits);

  std::map<RowKey, std::map<std::string, Json>> rows_;
  std::size_t edits_applied_ = 0;
};

}  // namespace orrery::e2e
