#include "orrery/type.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "schema/errors.hpp"
#include "schema/layout.hpp"

namespace orrery {

Type::Type(const detail::TypeDefinition& definition, std::uint32_t id, std::string plugin)
    : schema_(definition.schema),
      id_(id),
      plugin_(std::move(plugin)),
      fields_by_name_(schema_.fields.size()),
      layout_(std::make_unique<detail::Layout>(schema_.fields, definition.struct_layout)) {
  std::iota(fields_by_name_.begin(), fields_by_name_.end(), 0);
  std::ranges::sort(fields_by_name_, {},
                    [&](std::uint32_t i) -> std::string_view { return schema_.fields[i].name; });
  if (definition.reply_struct_layout.size == 0) return;
  const detail::TypeDefinition reply{{schema_.name + ".Reply", Kind::event, schema_.reply_fields},
                                     definition.reply_struct_layout};
  reply_ = std::make_shared<const Type>(reply, std::numeric_limits<std::uint32_t>::max(), plugin_);
}

Type::~Type() = default;

std::optional<std::size_t> Type::find_field_index(std::string_view name) const {
  const auto name_of = [&](std::uint32_t i) -> std::string_view { return schema_.fields[i].name; };
  const auto found = std::ranges::lower_bound(fields_by_name_, name, {}, name_of);
  if (found == fields_by_name_.end() || name_of(*found) != name) return std::nullopt;
  return *found;
}

std::size_t Type::field_index(std::string_view name) const {
  if (const auto found = find_field_index(name)) return *found;
  throw detail::invalid_argument(schema_.name + " has no field " + host::quote(name) +
                                 detail::suggest(name, schema_.fields, &Field::name));
}

}  // namespace orrery
