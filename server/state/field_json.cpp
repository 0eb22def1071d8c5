#include "state/field_json.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "base/text.hpp"

namespace orrery::server {
namespace {

std::string enum_json(const Enum& names, FieldType integer) {
  constexpr std::array kinds{"closed", "flags", "open"};
  std::vector<std::string> members;
  members.reserve(names.members.size());
  for (const auto& [name, value] : names.members) {
    const std::string number = integer == FieldType::u64
                                   ? std::to_string(static_cast<std::uint64_t>(value))
                                   : std::to_string(value);
    members.push_back(fmt::format(R"({{"name":{},"value":"{}"}})", json_string(name), number));
  }
  return fmt::format(R"({{"enum":{},"type":"{}","kind":"{}","members":[{}]}})",
                     json_string(names.name), to_string(integer),
                     kinds.at(static_cast<std::size_t>(names.kind) - 1), fmt::join(members, ","));
}

std::string shape_json(const Shape& shape) {
  switch (shape.kind()) {
    case Shape::Kind::array:
      return fmt::format(R"({{"array":{},"length":{}}})", shape_json(shape.element()),
                         shape.length());
    case Shape::Kind::list:
      return fmt::format(R"({{"list":{}}})", shape_json(shape.element()));
    case Shape::Kind::map:
      return fmt::format(R"({{"map":{},"key":{}}})", shape_json(shape.element()),
                         shape_json(shape.key()));
    case Shape::Kind::optional:
      return fmt::format(R"({{"optional":{}}})", shape_json(shape.element()));
    case Shape::Kind::structure:
      return fmt::format(R"({{"struct":{}}})", fields_json(shape.members()));
    case Shape::Kind::scalar:
      break;
  }
  const Enum* const names = shape.enumeration();
  return names == nullptr ? json_string(to_string(shape.type())) : enum_json(*names, shape.type());
}

}  // namespace

std::string field_json(const Field& field, double precision) {
  return fmt::format(R"({{"name":{},"type":{}{}}})", json_string(field.name),
                     shape_json(field.shape),
                     precision == 0 ? "" : fmt::format(R"(,"precision":{})", precision));
}

std::string fields_json(std::span<const Field> fields) {
  std::vector<std::string> each;
  each.reserve(fields.size());
  for (const Field& field : fields) each.push_back(field_json(field));
  return fmt::format("[{}]", fmt::join(each, ","));
}

std::uint64_t digest_of_layout(const Type& type) {
  const std::string text = type.name() + fields_json(type.fields());
  return XXH3_64bits(text.data(), text.size());
}

}  // namespace orrery::server
