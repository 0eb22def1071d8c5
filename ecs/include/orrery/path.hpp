#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "orrery/packed.hpp"

namespace orrery {

/// The way from a compound field to a part of it, as "3.count" is from a list of structs. A step is
/// a member's name, an index or a key, and an optional takes no step. In a key, a backslash goes
/// before each dot and backslash. An enum's key is its name or its number.
class Path {
 public:
  /// One step, into a struct, an array, a list or a map.
  struct Step {
    /// The index of a member or an element.
    std::size_t index = 0;
    /// The key of a map's entry.
    Packed key{};
    /// How much of the path's text comes before the step.
    std::size_t text_before = 0;
  };

  /// Makes the empty path, which leads to the whole field.
  Path() = default;
  /// Throws unless the text fits the shape. Errors call the field `owner`, as in "Bag.slots".
  Path(const Shape& shape, std::string_view text, const std::string& owner);

  [[nodiscard]] bool empty() const { return steps_ == nullptr; }
  /// The text that the path was made from.
  [[nodiscard]] std::string_view text() const;

  // The rest is for paths that are not empty.

  [[nodiscard]] std::span<const Step> steps() const;
  /// The shape of the part. If a value may lack the part, this is an optional.
  [[nodiscard]] const Shape& shape() const;
  /// Returns the part as it is in `whole`, or nothing if `whole` lacks it.
  [[nodiscard]] std::optional<PackedView> find(PackedView whole) const;
  /// Returns the part, as a value of `shape()`.
  [[nodiscard]] Scalar get(PackedView whole) const;
  /// The same, from the part's packed bytes, which are none if the part is missing.
  [[nodiscard]] Scalar value_of(std::span<const std::byte> part) const;
  /// Sets the part to a value of `shape()`, or to a plain scalar where that is an optional one.
  ///
  /// A missing entry or optional on the way is made with its default, and so is the element just
  /// past a list's end. An empty optional removes an entry or an element. An index further past the
  /// end throws, and changes nothing.
  void set(Packed& whole, const Scalar& value) const;

  /// Paths into one shape are equal if they are spelled alike.
  friend bool operator==(const Path& a, const Path& b) {
    return a.empty() == b.empty() && a.text() == b.text();
  }

 private:
  struct Steps;
  std::shared_ptr<const Steps> steps_;
};

/// Takes a step off the front of a path, and returns it without escapes. The dot after it stays.
[[nodiscard]] std::string take_path_step(std::string_view& rest);

/// Spells a map's key as a step of a path. An enum is spelled as its number.
[[nodiscard]] std::string path_step(PackedView key);

/// Reads a map's key from text that has no escapes, and returns it packed. Throws if the text does
/// not fit the key's shape. Errors call the map `owner`.
[[nodiscard]] Packed parse_key(const Shape& key, std::string_view text, const std::string& owner);

}  // namespace orrery
