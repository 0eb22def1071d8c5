#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orrery/v1/types.pb.h"

namespace orrery::cli {

using Fields = google::protobuf::RepeatedPtrField<v1::Field>;

/// A field of a type, or a member, an element or an entry within one. It points into the schema.
struct Part {
  /// The path from the type, as the daemon spells it and as a user reads it.
  std::string path;
  std::string shown_path;
  const v1::Field* shape = &v1::Field::default_instance();
  /// The field of the type that the path starts with.
  const v1::Field* field = &v1::Field::default_instance();
  /// Whether the path passes through a list, a map or an optional, so that a value may lack it.
  bool may_be_missing = false;

  [[nodiscard]] static Part of(const v1::Field& field);

  /// Returns whether this is a struct or an array that may have a column for each of its scalars.
  /// Such a part is written and compared a scalar at a time, which works with either layout.
  [[nodiscard]] bool is_spelled_out() const;
  /// Returns the part that one more step leads to, or nothing if the shape has no such part.
  [[nodiscard]] std::optional<Part> find_child(const std::string& step) const;
  /// Returns a struct's members, or an array's elements.
  [[nodiscard]] std::vector<Part> children() const;
  /// Returns the part itself, or if it is spelled out, the parts that have the columns.
  [[nodiscard]] std::vector<Part> leaves() const;
};

/// Returns the part at `path`, or else all the fields nested under `path`, in order. Rejects an
/// unknown path, and suggests a near match.
std::vector<Part> parts_at(const v1::Schema& type, const std::string& path);

/// Returns the one part at `path`. If the schema has none, as after a change to the type, the part
/// has no shape.
Part find_part(const v1::Schema& type, const std::string& path);

/// Returns the steps that a path takes after the name of its field.
std::vector<std::string> steps_into(const v1::Field& field, std::string_view path);

/// Returns a struct's member, or rejects the name. The error calls the struct `owner`.
const v1::Field& member_named(const v1::Field& shape, const std::string& name,
                              const std::string& owner);

bool is_compound(const v1::Field& shape);

/// Returns an optional's element, or else the shape itself.
const v1::Field& without_optional(const v1::Field& shape);

}  // namespace orrery::cli
