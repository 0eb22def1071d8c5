#include "cli/syntax/catalog.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <orrery/host/suggestion.hpp>

#include "cli/exit_code.hpp"

namespace orrery::cli {
namespace {

void add_enums(const v1::Field& shape, std::vector<v1::Field>& enums) {
  if (shape.has_key()) add_enums(shape.key(), enums);
  if (shape.has_element()) add_enums(shape.element(), enums);
  for (const v1::Field& member : shape.members()) add_enums(member, enums);
  const auto is_same = [&](const v1::Field& known) {
    return known.type() == shape.type() && google::protobuf::util::MessageDifferencer::Equals(
                                               known.enumeration(), shape.enumeration());
  };
  if (!shape.has_enumeration() || std::ranges::any_of(enums, is_same)) return;
  v1::Field& added = enums.emplace_back();
  added.set_type(shape.type());
  *added.mutable_enumeration() = shape.enumeration();
}

}  // namespace

const v1::Bundle* Catalog::bundle(const std::string& name) const {
  const auto found = std::ranges::find(all_.bundles(), name, &v1::Bundle::name);
  return found == all_.bundles().end() ? nullptr : &*found;
}

const v1::Schema* Catalog::find_type(const std::string& name) const {
  const auto found = std::ranges::find(all_.types(), name, &v1::Schema::name);
  return found == all_.types().end() ? nullptr : &*found;
}

const v1::Schema& Catalog::type(const std::string& name) const {
  if (const v1::Schema* found = find_type(name)) return *found;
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

std::vector<v1::Field> Catalog::enums() const {
  std::vector<v1::Field> enums;
  for (const v1::Schema& schema : all_.types()) {
    for (const v1::Field& shape : enums_of(schema)) add_enums(shape, enums);
  }
  return enums;
}

std::vector<v1::Field> enums_of(const v1::Schema& type) {
  std::vector<v1::Field> enums;
  for (const v1::Field& field : type.fields()) add_enums(field, enums);
  for (const v1::Field& field : type.reply_fields()) add_enums(field, enums);
  return enums;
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
