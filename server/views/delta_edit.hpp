#pragma once

#include <optional>
#include <orrery/packed.hpp>
#include <string>
#include <vector>

namespace orrery::server {

/// A place among the elements, entries or members of a value. It moves only forwards.
class PartCursor {
 public:
  explicit PartCursor(PackedView parent);

  [[nodiscard]] PackedView operator*() const { return walk_ ? **walk_ : parent_[index_]; }
  [[nodiscard]] std::size_t index() const { return index_; }
  /// The part's index, key or name, as the value's JSON form spells it.
  [[nodiscard]] std::string step() const;
  void advance_to(std::size_t index);

 private:
  PackedView parent_;
  std::size_t index_ = 0;
  /// Elements of one size are found without it.
  std::optional<PackedView::Iterator> walk_;
};

/// One change to a compound value, as in the Edit message. It points into the new value.
struct DeltaEdit {
  enum class Kind {
    set,       ///< The part at the path becomes `value`.
    erase,     ///< The entry at the path goes.
    splice,    ///< `count` elements from `first` on take the place of `removed` others.
    set_each,  ///< `count` entries or members from `first` on are set.
  };

  Kind kind;
  std::vector<std::string> path;
  PackedView value;
  std::optional<PartCursor> first{};
  std::size_t count = 0;
  std::size_t removed = 0;
};

using DeltaEdits = std::vector<DeltaEdit>;

/// Whether the value's `wire_bytes` are more than `bytes`. Its time is bounded by `bytes`.
[[nodiscard]] bool is_larger_on_wire(PackedView value, std::size_t bytes);
/// About the size of an Edit message that has this path and no value.
[[nodiscard]] std::size_t edit_bytes(std::span<const std::string> path);

/// Whether every path into the value fits a response, which only a map's long keys can prevent.
[[nodiscard]] bool can_be_edited(PackedView value);

[[nodiscard]] bool same_bytes(std::span<const std::byte> a, std::span<const std::byte> b);

}  // namespace orrery::server
