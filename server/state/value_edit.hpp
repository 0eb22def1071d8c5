// Changes parts of compound values. A request may name very many parts of one value, in no order,
// so they are gathered into a tree, which is applied in one pass over the value.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <orrery/patch.hpp>
#include <string>
#include <variant>
#include <vector>

#include "base/limits.hpp"

namespace orrery::server {

/// What a request does to one value. As in a path, an optional takes no step: any edit but `Null`
/// is of its element.
struct ValueEdit {
  /// The value was given as an object or a list, so it is made if it is missing.
  struct Merge {};
  /// Empties an optional.
  struct Null {};
  /// Removes an element or an entry.
  struct Remove {};
  using PerRow = std::vector<ValueEdit>;

  /// A Scalar replaces the value, and a Column does so for each row. There is no action where paths
  /// only pass through.
  std::variant<std::monostate, Merge, Null, Remove, Scalar, Column, PerRow> action;
  /// By a map's key, or else by index as a `u32`. Indices are those of the value before the edit.
  std::map<Scalar, ValueEdit> parts;

  template <class Action>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Action>(action);
  }
  /// Whether the result does not depend on the value that is edited.
  [[nodiscard]] bool replaces() const;
};

/// An edit of one field, for a batch of rows.
struct FieldEdit {
  FieldRef field;
  ValueEdit edit;
  /// Whether the edit is the same for every row.
  bool shared = true;
};

/// Bounds the compound values that one request makes. A check throws RESOURCE_EXHAUSTED, and calls
/// the value `name`.
class ValueBudget {
 public:
  /// Makes a budget with no limits.
  ValueBudget() = default;
  /// `setting` is the name of `total_bytes`, and must outlive the budget.
  ValueBudget(const Limits& limits, std::uint64_t total_bytes, std::string_view setting);

  void take(std::uint64_t bytes, std::string_view name);
  void require_length(std::uint64_t elements, std::string_view name) const;
  void require_size(std::uint64_t packed_bytes, std::string_view name) const;

  [[nodiscard]] std::uint64_t used() const { return used_; }

 private:
  static constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t elements_ = unlimited;
  std::uint64_t value_bytes_ = unlimited;
  std::uint64_t total_bytes_ = unlimited;
  std::string_view setting_;
  std::uint64_t used_ = 0;
};

/// Names a part for errors, as in "Bag.slots.3". A long or unprintable step is quoted and cut.
std::string part_name(std::string_view owner, std::string_view step);

/// Applies edits. It throws, naming the part, if an edit does not fit the value or passes a limit.
struct ValueEditor {
  ValueBudget& budget;
  /// If set, a new value must give every part but its optionals. It names that value: "an input".
  std::string_view complete{};
  std::size_t row = 0;

  [[nodiscard]] Packed apply(const ValueEdit& edit, PackedView old, const std::string& name) const;
  /// Makes a new value. What the edit leaves out has its default.
  [[nodiscard]] Packed make(const ValueEdit& edit, const Shape& shape,
                            const std::string& name) const;
};

/// Sets the values of an edit that `replaces` them, in a patch of the field's type.
void replace_field(const FieldEdit& edit, std::size_t rows, ValueBudget& budget, Patch& patch);

/// Returns the value that an edit of a row's field starts from.
using StoredValue = std::function<Packed(const FieldRef& field, std::size_t row)>;

/// Applies the edit to `rows` values, and sets the results in a patch of the field's type. It
/// starts from what the patch sets, or else from `stored`, or without that from the default.
void resolve_edit(const FieldEdit& edit, std::size_t rows, const StoredValue& stored,
                  ValueBudget& budget, Patch& patch);

}  // namespace orrery::server
