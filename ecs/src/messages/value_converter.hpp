#pragma once

#include <memory>
#include <vector>

#include "image/field_matcher.hpp"
#include "image/reader.hpp"
#include "orrery/value.hpp"

namespace orrery::detail {

/// Reads values that another world wrote by its own fields, under the rules of a migration.
class ValueConverter {
 public:
  /// `given` are the other world's fields, flattened. The type and the hints must outlive this.
  ValueConverter(const Type& target, std::vector<Field> given, const MigrationHints& hints)
      : target_(target), given_(std::move(given)), hints_(hints) {}

  /// Throws Error, naming the fields, if a part of the value would be lost.
  [[nodiscard]] Value read(ImageReader& in);

 private:
  struct Matching {
    explicit Matching(const ValueConverter& converter);

    MigrationReport report;
    FieldMatcher fields;
  };

  const Type& target_;
  std::vector<Field> given_;
  const MigrationHints& hints_;
  /// It remembers a loss, so it is made anew after one.
  std::unique_ptr<Matching> matching_;
};

/// Reads one value of the fields, as a column for each.
[[nodiscard]] std::vector<Column> read_row(ImageReader& in, std::span<const Field> fields);

}  // namespace orrery::detail
