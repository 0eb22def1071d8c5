#include "state/amendment.hpp"

namespace orrery::server {

void edit_fields(Value& value, const std::map<std::size_t, ValueEdit>& edits, ValueBudget& budget) {
  for (const auto& [index, edit] : edits) {
    const FieldRef field{&value.type(), index};
    if (field.field().type() != FieldType::compound) {
      value.set(index, std::get<Scalar>(edit.action));
      continue;
    }
    const Packed old = std::get<Packed>(value.get(index));
    value.set(index, ValueEditor{budget}.apply(edit, {field.shape(), old}, field.full_name()));
  }
}

}  // namespace orrery::server
