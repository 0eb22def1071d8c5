#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/syntax/catalog.hpp"

// Values are formatted in the syntax that the commands accept: `name="Ada" position=1,2,3`.
namespace orrery::cli {

using Fields = google::protobuf::RepeatedPtrField<v1::Field>;
using Columns = google::protobuf::RepeatedPtrField<v1::Column>;

/// Names the fields that are shown as one value, such as `position=1,2,3`.
struct FieldGroup {
  std::string name;
  std::vector<std::string> paths;
};

/// Groups the fields that make up a vector or an array.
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

/// Finds a group's columns in one batch, and formats their values row by row.
class GroupColumns {
 public:
  GroupColumns(const FieldGroup& group, const Columns& columns);

  /// Returns whether the batch has none of the group's columns.
  [[nodiscard]] bool missing() const { return columns_.empty(); }
  [[nodiscard]] std::string at(int row) const;

 private:
  std::vector<const v1::Column*> columns_;
};

/// Formats the rows of one batch of columns as ` Health.current=40 Mass.value=2`.
class RowFormatter {
 public:
  /// Names are shown without `prefix`.
  RowFormatter(const Columns& columns, const FieldGrouper& grouper, const std::string& prefix = "");

  [[nodiscard]] std::string at(int row) const;

 private:
  std::vector<std::pair<std::string, GroupColumns>> groups_;
};

std::string format_value(const google::protobuf::Value& value, v1::FieldType type);

/// Formats a struct as `current=40 max=100`.
std::string format_value(const google::protobuf::Struct& value, const Fields& fields);

/// Returns " FIELD=<too large>" for each field that the daemon omitted from a row.
std::string format_omitted(const google::protobuf::RepeatedPtrField<std::string>& fields,
                           const std::string& prefix = "");

}  // namespace orrery::cli
