#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>

#include "orrery/v1/world.pb.h"

namespace orrery::cli::inspector {

/// Holds a client's copy of one Watch view, with every value in the form that it has in a Struct.
/// Integers outside compound values are all decimal strings.
class ViewCopy {
 public:
  /// Names one component, relation or resource. An entity also has a key with no type, so that it
  /// shows without any component.
  struct Key {
    std::uint64_t entity = 0;
    std::uint64_t target = 0;
    std::string type{};

    friend std::strong_ordering operator<=>(const Key&, const Key&) = default;
  };
  /// Values by the name of their column.
  using Cells = std::map<std::string, google::protobuf::Value>;

  /// Moves the values out of the delta. Throws `client::CallError` if the delta has an error, or an
  /// edit that does not fit the copy.
  void apply(v1::ViewDelta& delta);

  [[nodiscard]] const std::map<Key, Cells>& rows() const { return rows_; }
  /// The size of the values on the wire. It takes a pass over all of them.
  [[nodiscard]] std::size_t count_bytes() const;

 private:
  void forget_components(std::uint64_t entity);
  void overwrite(v1::Table& table);

  std::map<Key, Cells> rows_;
};

}  // namespace orrery::cli::inspector
