#include "schema/fields.hpp"

#include "orrery/detail/table_layout.hpp"
#include "orrery/packed.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

std::size_t leaf_count(const Shape& shape) {
  if (shape.kind() == Shape::Kind::array) return shape.length() * leaf_count(shape.element());
  if (shape.kind() != Shape::Kind::structure) return 1;
  std::size_t count = 0;
  for (const Field& member : shape.members()) count += leaf_count(member.shape);
  return count;
}

void spell_out(const Field& field, bool arrays, std::vector<Field>& out) {
  const Shape& shape = field.shape;
  const bool is_struct = shape.kind() == Shape::Kind::structure;
  if (!is_struct && (!arrays || shape.kind() != Shape::Kind::array)) return out.push_back(field);
  if (leaf_count(shape) == 0) return;
  const PackedView value(shape, std::get<Packed>(field.default_value));
  for (auto part = value.begin(); part != PackedView::end(); ++part) {
    const std::string step =
        is_struct ? shape.members()[part.index()].name : std::to_string(part.index());
    spell_out({field.name + '.' + step, (*part).value(), (*part).shape()}, arrays, out);
  }
}

}  // namespace

void complete(Field& field, const std::string& what) {
  if (!field.shape) {
    if (field.type() == FieldType::compound) throw invalid_argument(what + " needs a shape");
    field.shape = field.type();
  }
  if (field.type() == field.shape.type() && fits(field.shape, field.default_value)) return;
  throw wrong_type("the default of " + what, field.shape, field.default_value);
}

std::vector<Field> without_structs(std::span<const Field> fields) {
  std::vector<Field> result;
  for (const Field& field : fields) spell_out(field, false, result);
  return result;
}

std::vector<Field> flattened(std::span<const Field> fields) {
  const std::vector<Field> declared = without_structs(fields);
  std::vector<Field> result;
  std::size_t total = declared.size();
  for (const Field& field : declared) {
    const std::size_t spelled_out = total - 1 + leaf_count(field.shape);
    const bool has_room = spelled_out <= max_flattened_fields;
    if (has_room) total = spelled_out;
    spell_out(field, has_room, result);
  }
  return result;
}

}  // namespace orrery::detail
