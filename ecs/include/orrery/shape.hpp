#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "orrery/scalar.hpp"

namespace orrery {

/// How many steps the path to any part of a value may have.
inline constexpr std::size_t max_nesting = 16;

/// The names of an enum's values.
struct Enum {
  /// Says which values clients may give. The values equal those in the wire protocol.
  enum class Kind : std::uint8_t {
    closed = 1,  ///< Only the named ones.
    flags,       ///< Any union of the named bits.
    open,        ///< Any number, as for an id.
  };
  struct Member {
    std::string name;
    /// A `u64` from 2^63 on is held as the negative number that has its bits.
    std::int64_t value = 0;

    friend bool operator==(const Member&, const Member&) = default;
  };

  std::string name;
  Kind kind = Kind::closed;
  std::vector<Member> members{};

  friend bool operator==(const Enum&, const Enum&) = default;
};

struct Field;

/// The full type of a field: a scalar, or a container or struct of other shapes. A shape never
/// changes, and is cheap to copy. The functions that make one throw Error if it cannot be stored.
class Shape {
 public:
  enum class Kind : std::uint8_t { scalar, array, list, map, optional, structure };

  /// Makes no shape, which in a Field stands for the type of the default value.
  Shape() = default;
  Shape(FieldType scalar);

  [[nodiscard]] static Shape of_enum(FieldType integer, Enum names);
  [[nodiscard]] static Shape array(Shape element, std::size_t length);
  [[nodiscard]] static Shape list(Shape element);
  /// A key is a bool, an integer, an enum, an entity or a string.
  [[nodiscard]] static Shape map(Shape key, Shape element);
  [[nodiscard]] static Shape optional(Shape element);
  [[nodiscard]] static Shape structure(std::vector<Field> members);

  explicit operator bool() const { return node_ != nullptr; }

  [[nodiscard]] Kind kind() const;
  /// The alternative of Scalar that holds a value: `compound` unless the shape is a scalar.
  [[nodiscard]] FieldType type() const;
  /// Null unless the shape is an enum.
  [[nodiscard]] const Enum* enumeration() const;
  /// An array's length.
  [[nodiscard]] std::size_t length() const;
  [[nodiscard]] const Shape& key() const;
  [[nodiscard]] const Shape& element() const;
  [[nodiscard]] std::span<const Field> members() const;
  /// An optional's element, or else the shape itself.
  [[nodiscard]] const Shape& without_optional() const;

  /// The number of steps in the longest path. An optional counts as one.
  [[nodiscard]] std::size_t depth() const;
  /// The size of the smallest packed value, which is never 0.
  [[nodiscard]] std::size_t min_bytes() const;
  /// Whether every packed value has that size.
  [[nodiscard]] bool has_fixed_size() const;
  [[nodiscard]] bool has_entities() const;
  [[nodiscard]] bool has_enums() const;

  /// Zero or empty, except that a struct's members have their defaults.
  [[nodiscard]] Scalar default_value() const;
  /// The size of that value when packed, which is at most 256 MiB.
  [[nodiscard]] std::size_t default_bytes() const;

  /// Compares all that a shape says, the defaults of members included.
  friend bool operator==(const Shape& a, const Shape& b);

 private:
  struct Node;
  explicit Shape(Node node);

  std::shared_ptr<const Node> node_;
};

/// Spells a shape for messages: "f32", "list<u16>", "array<{item, count}, 4>" and so on.
[[nodiscard]] std::string to_string(const Shape& shape);

/// One field of a schema, or one member of a struct's shape.
struct Field {
  /// In a schema, nested structs are spelled with dots: "position.x".
  std::string name;
  /// The default value also determines the field's type.
  Scalar default_value;
  /// A plain scalar needs none. Every field of a Type, and every member of a Shape, has one.
  Shape shape{};

  /// Makes a field that has the shape's own default.
  [[nodiscard]] static Field of(std::string name, const Shape& shape);

  [[nodiscard]] FieldType type() const { return type_of(default_value); }
};

}  // namespace orrery
