#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "orrery/v1/world.pb.h"

// A value that is too large for one response is null in its column, and edits build it up. It is
// put together before it is shown, since the null would be a lie.
namespace orrery::cli {

/// Finds the null values in some tables by their row and column, and applies edits to them in
/// place.
class NullValues {
 public:
  /// The tables must outlive this.
  void add(google::protobuf::RepeatedPtrField<v1::Table>& tables);
  [[nodiscard]] bool empty() const { return values_.empty(); }
  /// Returns false, and does nothing, if the edits are for another value.
  bool apply(const v1::FieldEdits& edits);

 private:
  using Key = std::tuple<std::uint64_t, std::uint64_t, std::string>;
  std::map<Key, google::protobuf::Value*> values_;
};

/// Moves the pieces of a whole frame's large values into their columns. The edits that are left are
/// changes to the values of earlier frames.
void assemble_large_values(std::vector<v1::ViewDelta>& frame);

/// Hands on a query's responses in order, each once its values are whole. A value's pieces follow
/// each other, so it is whole when a response arrives that has none of them.
class QueryAssembler {
 public:
  explicit QueryAssembler(std::function<void(const v1::QueryResponse&)> on_whole)
      : on_whole_(std::move(on_whole)) {}

  void add(v1::QueryResponse response);
  /// Hands on the rest, once the daemon has sent everything.
  void finish();

 private:
  struct Held {
    v1::QueryResponse response;
    NullValues nulls{};
    bool may_grow = false;
  };

  std::function<void(const v1::QueryResponse&)> on_whole_;
  std::deque<Held> held_;
};

}  // namespace orrery::cli
