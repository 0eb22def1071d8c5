// Nested values as plain trees, with no thought for speed. Nothing here calls the library's code
// for packed values or paths, so that a test can hold that code to it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <orrery/shape.hpp>

namespace orrery::test {

/// A value of some Shape.
struct Tree {
  /// A scalar's bits. A signed integer has its sign extended.
  std::uint64_t bits = 0;
  /// A string's or Bytes's contents.
  std::string text{};
  /// A map's keys, ascending.
  std::vector<Tree> keys{};
  /// The members, the elements, a map's values, or an optional's value if it has one.
  std::vector<Tree> parts{};

  friend bool operator==(const Tree&, const Tree&) = default;
};

[[nodiscard]] bool is_signed(const Shape& shape);
/// False for what holds only structs with no members, which takes none of a type's fields.
[[nodiscard]] bool has_leaves(const Shape& shape);
[[nodiscard]] const Shape& shape_of_part(const Shape& shape, std::size_t index);

/// Convert by the encoding that docs/formats.md gives.
[[nodiscard]] Scalar to_scalar(const Shape& shape, const Tree& tree);
[[nodiscard]] Tree to_tree(const Shape& shape, const Scalar& value);

[[nodiscard]] Tree default_tree(const Shape& shape);

/// Spells a value for the message of a failed test.
[[nodiscard]] std::string spell(const Shape& shape, const Tree& tree);

/// Throws with the message unless the test's expectation holds.
void expect(bool holds, const std::string& what);
void expect_equal(const Shape& shape, const Tree& found, const Tree& wanted,
                  const std::string& what);

/// Adds or overwrites a map's entry, and returns its index.
std::size_t put_entry(const Shape& shape, Tree& map, const Tree& key, Tree value);

/// Replaces each entity id, in keys too.
[[nodiscard]] Tree with_entities(const Shape& shape, const Tree& tree,
                                 const std::function<std::uint64_t(std::uint64_t)>& replace);

/// The way from a value to a part of it.
class TreePath {
 public:
  /// `dotted` has only members and the indices of arrays, as a field's name does.
  explicit TreePath(const Shape& root, std::string_view dotted = {});

  /// Goes on by a key, or by the index in `step.bits`.
  void extend(const Tree& step);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// The part's own shape.
  [[nodiscard]] const Shape& target() const { return target_; }
  /// What is read and written, which is an optional if a value may lack the part.
  [[nodiscard]] Shape shape() const { return wraps() ? Shape::optional(target_) : target_; }

  /// Returns null if the value lacks the part.
  [[nodiscard]] const Tree* find(const Tree& whole) const;
  [[nodiscard]] Tree read(const Tree& whole) const;
  /// Returns false, and changes nothing, if the write does not fit the value.
  [[nodiscard]] bool write(Tree& whole, const Tree& value) const;

 private:
  [[nodiscard]] bool wraps() const { return !certain_ && target_.kind() != Shape::Kind::optional; }

  Shape root_;
  Shape target_;
  std::vector<Tree> steps_;
  std::string text_;
  bool certain_ = true;
  bool removable_ = false;
};

}  // namespace orrery::test
