#include "grpc/input_codec.hpp"

#include <algorithm>
#include <set>

#include "grpc/edit_codec.hpp"

namespace orrery::server {
namespace {

constexpr std::string_view an_input = "an input";

void require_optional(const FieldRef& missing) {
  if (missing.shape().kind() == Shape::Kind::optional) return;
  refuse("{} is missing; {} gives every field", missing.full_name(), an_input);
}

Scalar make_input_field(const FieldRef& field, const ValueEdit& edit,
                        const DecodeContext& context) {
  if (field.shape().kind() == Shape::Kind::scalar) return std::get<Scalar>(edit.action);
  return ValueEditor{context.values, an_input}.make(edit, field.shape(), field.full_name());
}

}  // namespace

Value decode_input(const v1::Input& input, const DecodeContext& context) {
  const Type& type = context.catalog.type(input.type(), input_kinds);
  auto given = decode_struct(input.value(), type, context, an_input);
  Value value(type);
  for (std::size_t index = 0; index < type.fields().size(); ++index) {
    const FieldRef field{&type, index};
    if (!given.contains(index)) {
      require_optional(field);
      given[index].action = ValueEdit::Null{};
    }
    value.set(index, make_input_field(field, given.at(index), context));
  }
  return value;
}

std::size_t longest_list(const v1::InputBatch& batch) {
  int rows = batch.senders_size();
  for (const v1::Column& column : batch.columns()) rows = std::max(rows, values_in(column));
  return rows;
}

std::size_t batch_rows(const v1::InputBatch& batch) {
  return batch.count() != 0 ? batch.count() : longest_list(batch);
}

InputBatchReader::InputBatchReader(const v1::InputBatch& batch, const DecodeContext& context)
    : context_(context),
      type_(context.catalog.type(batch.type(), input_kinds)),
      sources_(type_.fields().size()) {
  const std::size_t rows = batch_rows(batch);
  if (!batch.senders().empty() && std::cmp_not_equal(batch.senders_size(), rows)) {
    refuse("the batch has {} senders, for {} inputs", batch.senders_size(), rows);
  }
  std::set<std::string_view> seen;
  for (const v1::Column& column : batch.columns()) {
    add(column, rows);
    if (!seen.insert(column.field()).second) refuse("{} has two columns", column.field());
  }
  for (std::size_t field = 0; field < sources_.size(); ++field) {
    if (sources_[field].empty()) require_optional({&type_, field});
  }
}

void InputBatchReader::add(const v1::Column& column, std::size_t rows) {
  const FieldRef field = context_.catalog.field(column.field(), input_kinds);
  if (field.type != &type_) refuse("{} is not a field of {}", column.field(), type_.name());
  if (std::cmp_not_equal(values_in(column), rows)) {
    refuse("the column {} has {} values, for {} inputs", column.field(), values_in(column), rows);
  }
  if (!field.path.empty()) {
    // A bad key fails the batch, and not each row in turn. A good one is copied for each row, even
    // for one that proves invalid, so the copies count against the request's budget.
    ValueEdit unused;
    static_cast<void>(EditReader(context_, &field.field()).find(field, unused, false));
    context_.values.take(rows * column.field().size(), "the path of a column");
  }
  sources_[field.index].push_back(
      {&column, field,
       fills_values(column, field) ? nullptr : cell_decoder(column, field, context_)});
}

Value InputBatchReader::read(int row) const {
  Value value(type_);
  const std::span fields = type_.fields();
  for (std::size_t index = 0; index < fields.size(); ++index) {
    value.set(index, fields[index].type() == FieldType::compound
                         ? read_compound(index, row)
                         : read_plain(sources_[index].front(), row));
  }
  return value;
}

Scalar InputBatchReader::read_plain(const Source& source, int row) const {
  Scalar cell = source.decode_cell(row);
  const Field& field = source.field.field();
  context_.enums.check(field, field.shape, cell, source.column->field());
  return cell;
}

Scalar InputBatchReader::read_compound(std::size_t field, int row) const {
  const EditReader reader(context_, &type_.fields()[field], an_input);
  ValueEdit edit;
  if (sources_[field].empty()) edit.action = ValueEdit::Null{};
  for (const Source& source : sources_[field]) {
    if (source.decode_cell) {
      const EditReader::Part part = reader.find(source.field, edit, false);
      Scalar cell = source.decode_cell(row);
      reader.check_enum(part.shape.without_optional(), cell, part.name);
      EditReader::set(part, std::move(cell));
    } else {
      const google::protobuf::Value& cell = source.column->values(row);
      reader.read(cell, reader.find(source.field, edit, cell.has_null_value()));
    }
  }
  return make_input_field({&type_, field}, edit, context_);
}

}  // namespace orrery::server
