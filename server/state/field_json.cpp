#include "state/field_json.hpp"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <orrery/packed.hpp>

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

std::string shape_json(const Shape& shape, Defaults defaults) {
  switch (shape.kind()) {
    case Shape::Kind::array:
      return fmt::format(R"({{"array":{},"length":{}}})", shape_json(shape.element(), defaults),
                         shape.length());
    case Shape::Kind::list:
      return fmt::format(R"({{"list":{}}})", shape_json(shape.element(), defaults));
    case Shape::Kind::map:
      return fmt::format(R"({{"map":{},"key":{}}})", shape_json(shape.element(), defaults),
                         shape_json(shape.key(), defaults));
    case Shape::Kind::optional:
      return fmt::format(R"({{"optional":{}}})", shape_json(shape.element(), defaults));
    case Shape::Kind::structure:
      return fmt::format(R"({{"struct":{}}})", fields_json(shape.members(), defaults));
    case Shape::Kind::scalar:
      break;
  }
  const Enum* const names = shape.enumeration();
  return names == nullptr ? json_string(to_string(shape.type())) : enum_json(*names, shape.type());
}

}  // namespace

std::string field_json(const Field& field, Defaults defaults, double precision) {
  std::string more = precision == 0 ? "" : fmt::format(R"(,"precision":{})", precision);
  if (defaults == Defaults::given) {
    const Bytes packed = PackedWriter().value(field.default_value).finish().bytes;
    const std::string bytes(as_characters(packed));
    more += fmt::format(R"(,"default":"{}")", absl::BytesToHexString(bytes));
  }
  return fmt::format(R"({{"name":{},"type":{}{}}})", json_string(field.name),
                     shape_json(field.shape, defaults), more);
}

std::string fields_json(std::span<const Field> fields, Defaults defaults) {
  std::vector<std::string> each;
  each.reserve(fields.size());
  for (const Field& field : fields) each.push_back(field_json(field, defaults));
  return fmt::format("[{}]", fmt::join(each, ","));
}

std::uint64_t digest_of_layout(const Type& type) {
  const std::string text = type.name() + fields_json(type.fields(), Defaults::left_out);
  return XXH3_64bits(text.data(), text.size());
}

}  // namespace orrery::server
