#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/syntax/catalog.hpp"
#include "cli/syntax/part.hpp"
#include "cli/syntax/value_format.hpp"

namespace orrery::cli {

/// Names the fields that are shown as one value, such as `position=1,2,3`.
struct FieldGroup {
  std::string name;
  std::vector<std::string> paths;
};

/// Groups the dotted fields that make up a vector or an array.
class FieldGrouper {
 public:
  /// Groups paths within one value, such as "position.x".
  explicit FieldGrouper(const Fields& fields) { find_vectors("", fields); }
  /// Groups paths that start with a type, such as "Transform.position.x".
  explicit FieldGrouper(const Catalog& catalog);

  /// Consecutive paths that list a whole vector in order become one group. Every other path becomes
  /// a group by itself.
  [[nodiscard]] std::vector<FieldGroup> group(const std::vector<std::string>& paths) const;

 private:
  void find_vectors(const std::string& prefix, const Fields& fields);

  std::map<std::string, FieldGroup> by_first_path_;
};

/// Joins the texts of a group's fields with commas. An array may be cut short, and a vector is not.
std::string join_group(std::size_t count, ValueFormatter& values,
                       const std::function<std::string(std::size_t)>& text_of);

/// Formats some parts of a value that has these fields, as `current=40 position=1,2,3`.
std::string format_struct(const google::protobuf::Struct& value, const Fields& fields,
                          const std::vector<Part>& parts, ValueFormatter& values);

/// Formats all the fields.
std::string format_struct(const google::protobuf::Struct& value, const Fields& fields,
                          ValueFormatter& values);

}  // namespace orrery::cli
