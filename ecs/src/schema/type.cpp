#include "orrery/type.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "schema/errors.hpp"
#include "schema/fields.hpp"
#include "schema/layout.hpp"

namespace orrery {

Type::Type(const detail::TypeDefinition& definition, std::uint32_t id, std::string plugin)
    : code_(definition.code),
      schema_(definition.schema),
      fields_(detail::flattened(schema_.fields)),
      id_(id),
      plugin_(std::move(plugin)),
      fields_by_name_(fields_.size()),
      layout_(std::make_unique<detail::Layout>(fields_, definition.struct_layout)) {
  std::iota(fields_by_name_.begin(), fields_by_name_.end(), 0);
  std::ranges::sort(fields_by_name_, {},
                    [&](std::uint32_t i) -> std::string_view { return fields_[i].name; });
  if (definition.reply_struct_layout.size == 0) return;
  const detail::TypeDefinition reply{{schema_.name + ".Reply", Kind::event, schema_.reply_fields},
                                     definition.reply_struct_layout,
                                     {},
                                     {},
                                     code_};
  reply_ = std::make_shared<const Type>(reply, std::numeric_limits<std::uint32_t>::max(), plugin_);
}

Type::~Type() = default;

std::optional<std::size_t> Type::find_field_index(std::string_view name) const {
  const auto name_of = [&](std::uint32_t i) -> std::string_view { return fields_[i].name; };
  const auto found = std::ranges::lower_bound(fields_by_name_, name, {}, name_of);
  if (found == fields_by_name_.end() || name_of(*found) != name) return std::nullopt;
  return *found;
}

std::size_t Type::field_index(std::string_view name) const {
  if (const auto found = find_field_index(name)) return *found;
  throw detail::invalid_argument(schema_.name + " has no field " + host::quote(name) +
                                 detail::suggest(name, fields_, &Field::name));
}

FieldRef Type::field(std::string_view path) const {
  std::size_t dot = 0;
  for (std::size_t depth = 1; depth < max_nesting; ++depth) {
    dot = path.find('.', dot + 1);
    if (dot == std::string_view::npos) break;
    const std::optional<std::size_t> index = find_field_index(path.substr(0, dot));
    if (!index || fields_[*index].type() != FieldType::compound) continue;
    const std::string owner = FieldRef{this, *index}.full_name();
    return {this, *index, Path(fields_[*index].shape, path.substr(dot + 1), owner)};
  }
  return {this, field_index(path)};
}

std::string FieldRef::full_name() const {
  std::string name = type->name() + '.' + field().name;
  if (!path.empty()) (name += '.') += path.text();
  return name;
}

}  // namespace orrery
