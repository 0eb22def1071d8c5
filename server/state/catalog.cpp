#include "state/catalog.hpp"

#include <fmt/core.h>

#include <orrery/host/suggestion.hpp>
#include <orrery/world.hpp>
#include "base/status.hpp"

namespace orrery::server {

Catalog::Catalog(const World& world, std::uint64_t generation)
    : generation_(generation),
      types_(world.types().begin(), world.types().end()),
      bundles_(world.bundles().begin(), world.bundles().end()),
      indexes_(host::list_indexes(world)) {
  for (const Type* type : types_) types_by_name_.emplace(type->name(), type);
}

bool Catalog::is_current(const World& world) const {
  return world.types().size() == types_.size() && world.bundles().size() == bundles_.size();
}

const Type& Catalog::type(std::string_view name, const KindRange& kinds) const {
  const auto found = types_by_name_.find(name);
  if (found == types_by_name_.end()) {
    if (std::ranges::count(bundles_, name, &Bundle::name) != 0) {
      throw StatusError(Code::invalid_argument,
                        fmt::format("{} is a bundle, and not {}; Describe lists its components",
                                    name, kinds.description));
    }
    std::vector<std::string> known;
    if (!host::WithoutSuggestions::active()) {
      known.reserve(types_.size());
      for (const Type* type : types_) known.push_back(type->name());
    }
    throw StatusError(Code::invalid_argument, fmt::format("unknown type {}{}", host::quote(name),
                                                          host::suggestion(name, known)));
  }
  const Type& type = *found->second;
  if (type.kind() < kinds.first || type.kind() > kinds.last) {
    throw StatusError(
        Code::invalid_argument,
        fmt::format("the {} {} is not {}", to_string(type.kind()), type.name(), kinds.description));
  }
  return type;
}

const Bundle& Catalog::bundle(std::string_view name) const {
  const auto found = std::ranges::find(bundles_, name, &Bundle::name);
  if (found != bundles_.end()) return *found;
  std::vector<std::string> known;
  known.reserve(bundles_.size());
  for (const Bundle& bundle : bundles_) known.push_back(bundle.name);
  throw StatusError(Code::invalid_argument, fmt::format("unknown bundle {}{}", host::quote(name),
                                                        host::suggestion(name, known)));
}

FieldRef Catalog::field(std::string_view path, const KindRange& kinds) const {
  const std::size_t dot = path.find('.');
  const Type& owner = type(path.substr(0, dot), kinds);
  if (dot == std::string_view::npos) {
    throw StatusError(Code::invalid_argument,
                      fmt::format("{0} is a type; name one of its fields, as in {0}.FIELD", path));
  }
  return owner.field(path.substr(dot + 1));
}

bool is_field_within(std::string_view field, std::string_view prefix) {
  return field.starts_with(prefix) &&
         (field.size() == prefix.size() || field[prefix.size()] == '.');
}

}  // namespace orrery::server
