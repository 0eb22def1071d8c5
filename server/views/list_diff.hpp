#pragma once

#include <optional>
#include <orrery/packed.hpp>
#include <vector>

namespace orrery::server {

/// Finds the elements of an array or a list by their index.
class Elements {
 public:
  explicit Elements(PackedView list);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Shape& shape() const { return *shape_; }
  [[nodiscard]] PackedView operator[](std::size_t index) const {
    return {*shape_, bytes(index, 1)};
  }
  [[nodiscard]] std::span<const std::byte> bytes(std::size_t first, std::size_t count) const {
    return {start(first), start(first + count)};
  }

 private:
  [[nodiscard]] const std::byte* start(std::size_t index) const {
    return stride_ != 0 ? end_ - (size_ - index) * stride_ : starts_[index];
  }

  const Shape* shape_;
  std::size_t size_;
  const std::byte* end_;
  /// The size of every element, or 0 if sizes vary. `starts_` then has each start, and the end.
  std::size_t stride_;
  std::vector<const std::byte*> starts_;
};

/// Consecutive elements of one list, and those that take their place in another.
struct Hunk {
  std::size_t before;
  std::size_t removed;
  std::size_t after;
  std::size_t added;
};

/// Returns, in order, where two lists differ, or nullopt if that takes more than `max_hunks`. Its
/// time is in proportion to the lists' sizes, so it may miss how a list that changed in very many
/// places has shifted.
std::optional<std::vector<Hunk>> diff_lists(const Elements& before, const Elements& after,
                                            std::size_t max_hunks);

}  // namespace orrery::server
