#include "cli/syntax/catalog.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <orrery/host/suggestion.hpp>

#include "cli/exit_code.hpp"

namespace orrery::cli {

const v1::Bundle* Catalog::bundle(const std::string& name) const {
  const auto found = std::ranges::find(all_.bundles(), name, &v1::Bundle::name);
  return found == all_.bundles().end() ? nullptr : &*found;
}

const v1::Schema& Catalog::type(const std::string& name) const {
  const auto found = std::ranges::find(all_.types(), name, &v1::Schema::name);
  if (found != all_.types().end()) return *found;
  if (const v1::Bundle* named_bundle = bundle(name)) {
    reject("{} is a bundle, and a type is needed here; its components are {}", name,
           absl::StrJoin(components_of(*named_bundle), ", "));
  }
  std::vector<std::string> known;
  for (const v1::Schema& schema : all_.types()) known.push_back(schema.name());
  for (const v1::Bundle& named_bundle : all_.bundles()) known.push_back(named_bundle.name());
  reject("unknown name \"{}\"{}", name,
         host::suggestion(name, known, "`orreryctl describe` lists the types and bundles"));
}

const v1::Schema& Catalog::type(const Term& term) const {
  const v1::Schema& schema = type(term.name);
  if (term.target && schema.kind() != v1::KIND_RELATION) {
    reject("{} is not a relation, so it takes no target", term.name);
  }
  return schema;
}

std::vector<const v1::Field*> fields_at(const v1::Schema& type, const std::string& path) {
  std::vector<const v1::Field*> found;
  std::vector<std::string> known;
  for (const v1::Field& field : type.fields()) {
    known.push_back(field.name());
    if (path.empty() || (field.name() + '.').starts_with(path + '.')) found.push_back(&field);
  }
  if (!found.empty() || path.empty()) return found;
  if (known.empty()) reject("{} has no fields", type.name());
  reject("{} has no field \"{}\"{}", type.name(), path,
         host::suggestion(path, known, "it has " + absl::StrJoin(known, ", ")));
}

std::vector<std::string> components_of(const v1::Bundle& bundle) {
  std::vector<std::string> names;
  for (const auto& [name, value] : bundle.components()) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

std::string kind_name(v1::Kind kind) {
  if (kind == v1::KIND_SPARSE_COMPONENT) return "sparse";
  return absl::AsciiStrToLower(absl::StripPrefix(v1::Kind_Name(kind), "KIND_"));
}

std::string field_type_name(v1::FieldType type) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::FieldType_Name(type), "FIELD_TYPE_"));
}

}  // namespace orrery::cli
