#pragma once

#include <string>
#include <vector>

#include "cli/syntax/term.hpp"
#include "client/client.hpp"

namespace orrery::cli {

/// Looks up the daemon's types and bundles by name, from one Describe call.
class Catalog {
 public:
  explicit Catalog(const client::Client& daemon) : all_(daemon.call(v1::DescribeRequest())) {}

  [[nodiscard]] const v1::DescribeResponse& all() const { return all_; }
  /// Returns null if no bundle has this name.
  [[nodiscard]] const v1::Bundle* bundle(const std::string& name) const;
  /// Returns null if no type has this name.
  [[nodiscard]] const v1::Schema* find_type(const std::string& name) const;
  /// Rejects a name that is not a type, and suggests a near match.
  [[nodiscard]] const v1::Schema& type(const std::string& name) const;
  /// Looks up the term's type, and also rejects a target unless the type is a relation.
  [[nodiscard]] const v1::Schema& type(const Term& term) const;
  /// Returns the distinct enums of all the types.
  [[nodiscard]] std::vector<v1::Field> enums() const;

 private:
  v1::DescribeResponse all_;
};

/// Returns the distinct enums that a type uses at any depth, each as a field with no name.
std::vector<v1::Field> enums_of(const v1::Schema& type);

/// Returns the names of a bundle's components, sorted.
std::vector<std::string> components_of(const v1::Bundle& bundle);

/// Returns a kind as commands write it: "component", "sparse", "relation" and so on.
std::string kind_name(v1::Kind kind);

/// Returns a field type as commands write it: "f32", "string" and so on.
std::string field_type_name(v1::FieldType type);

}  // namespace orrery::cli
