#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <orrery/random.hpp>

#include "model/nested/tree.hpp"

namespace orrery::test {

/// Makes random shapes, values and paths. Values are small and come from few choices, so that equal
/// values and equal keys are common.
class RandomTrees : public Random {
 public:
  using Random::Random;

  [[nodiscard]] std::size_t index(std::size_t count) {
    return below(static_cast<std::uint32_t>(count));
  }
  template <class Items>
  [[nodiscard]] const auto& one_of(const Items& items) {
    return *std::next(std::begin(items), static_cast<std::ptrdiff_t>(index(std::size(items))));
  }

  /// Makes a shape that nests at most `depth` containers and structs.
  [[nodiscard]] Shape shape(unsigned depth);
  /// Makes the struct of a whole type, which may have a large array. Its first field is a number.
  [[nodiscard]] Shape root();
  /// Makes a struct's member, whose name has the number in it.
  [[nodiscard]] Field member(std::size_t number, const Shape& shape);
  [[nodiscard]] Tree value(const Shape& shape);
  /// Extends a path by some steps, most of which `whole` has.
  [[nodiscard]] TreePath path(TreePath start, const Tree& whole);

  /// The ids that values may hold.
  std::vector<std::uint64_t> entities{0};

 private:
  [[nodiscard]] Shape scalar_shape(bool is_key);
  [[nodiscard]] Tree leaf(const Shape& shape);
};

}  // namespace orrery::test
