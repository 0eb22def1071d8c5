#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/syntax/field_group.hpp"
#include "orrery/v1/world.pb.h"

namespace orrery::cli {

using Columns = google::protobuf::RepeatedPtrField<v1::Column>;

/// Holds what a command needs to show columns: the types, and how their values are formatted.
class Display {
 public:
  Display(const Invocation& invocation, ValueFormatter::Width width);

  /// Reads the types again if they have changed since the previous stamp, because a reload can give
  /// an enum's numbers other names. That ends the life of every Part.
  void follow(const v1::Stamp& stamp);

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  [[nodiscard]] const FieldGrouper& grouper() const { return grouper_; }
  [[nodiscard]] ValueFormatter& values() { return values_; }
  /// Returns the part that a column's name stands for. Its paths start with the type.
  [[nodiscard]] Part part(const std::string& column) const;
  /// Returns a group's name as a user reads it.
  [[nodiscard]] std::string name_of(const FieldGroup& group) const;

 private:
  const client::Client& daemon_;
  Catalog catalog_;
  FieldGrouper grouper_;
  ValueFormatter values_;
  std::optional<std::uint64_t> schema_version_;
};

/// Finds a group's columns in one batch, and formats their values row by row.
class GroupColumns {
 public:
  GroupColumns(const FieldGroup& group, const Columns& columns, Display& display);

  /// Returns whether the batch has none of the group's columns.
  [[nodiscard]] bool missing() const { return sources_.empty(); }
  [[nodiscard]] std::string at(int row) const;

 private:
  /// One of the group's paths. It has one column, or else one for each of its leaves, which is null
  /// if the daemon omitted it.
  struct Source {
    const v1::Field* shape;
    const v1::Column* column;
    std::vector<const v1::Column*> leaves;
  };

  std::vector<Source> sources_;
  ValueFormatter* values_;
};

/// Formats the rows of one batch of columns as ` Health.current=40 Mass.value=2`.
class RowFormatter {
 public:
  /// Names are shown without `prefix`.
  RowFormatter(const Columns& columns,
               const google::protobuf::RepeatedPtrField<std::string>& omitted, Display& display,
               const std::string& prefix = "");

  [[nodiscard]] std::string at(int row) const;

 private:
  std::vector<std::pair<std::string, GroupColumns>> groups_;
  std::string omitted_;
};

/// Formats edits as `Bag.items.3.count=5 Bag.items[2:3]=[] Bag.prices.sword=<removed>`.
std::string format_edits(const v1::FieldEdits& edits, Display& display,
                         const std::string& prefix = "");

}  // namespace orrery::cli
