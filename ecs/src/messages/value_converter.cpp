#include "messages/value_converter.hpp"

#include "image/column_migration.hpp"
#include "image/group_image.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {

ValueConverter::Matching::Matching(const ValueConverter& converter)
    : report(converter.hints_, true),
      fields(report, converter.target_.name(), converter.given_,
             {converter.target_.fields().begin(), converter.target_.fields().end()},
             Nesting::none) {}

std::vector<Column> read_row(ImageReader& in, std::span<const Field> fields) {
  std::vector<Column> columns;
  columns.reserve(fields.size());
  for (const Field& field : fields) columns.push_back(in.column(field.shape, 1));
  return columns;
}

Value ValueConverter::read(ImageReader& in) {
  if (!matching_) matching_ = std::make_unique<Matching>(*this);
  const Patch patch = migrate_columns(matching_->fields, target_, read_row(in, given_), 1, {});
  if (!matching_->report.has_losses()) return value_in(patch, 0);
  const std::string losses = std::exchange(matching_, nullptr)->report.describe_losses();
  throw invalid_argument("the builds differ, and data would be lost: " + losses);
}

}  // namespace orrery::detail
