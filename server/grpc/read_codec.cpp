#include "grpc/read_codec.hpp"

#include <algorithm>
#include <set>

#include "grpc/column_codec.hpp"
#include "grpc/selector_codec.hpp"
#include "grpc/struct_codec.hpp"

namespace orrery::server {
namespace {

/// Adds the fields that lie within `prefix`, or all of them if there is none, in the type's order.
void add_fields(ComponentFields& component, std::optional<std::string_view> prefix) {
  bool found = false;
  for (std::size_t i = 0; i < component.type->fields().size(); ++i) {
    if (prefix && !is_field_within(component.type->fields()[i].name, *prefix)) continue;
    found = true;
    if (std::ranges::count(component.fields, i) == 0) component.fields.push_back(i);
  }
  // `field_index` throws the error, with a suggestion.
  if (prefix && !found) component.fields.push_back(component.type->field_index(*prefix));
}

}  // namespace

GetRead decode_get(const v1::GetRequest& request, const DecodeContext& context) {
  GetRead read{.entities = decode_entities(request.entities())};
  for (const std::string& name : request.resources()) {
    const Type* type = &context.catalog.type(name, resource_kinds);
    if (std::ranges::count(read.resources, type) == 0) read.resources.push_back(type);
  }
  return read;
}

std::vector<ComponentFields> decode_projection(const WireNames& fields,
                                               const DecodeContext& context) {
  std::vector<ComponentFields> projection;
  std::set<std::string_view> seen;
  for (const std::string_view path : fields) {
    if (!seen.insert(path).second) continue;
    const std::size_t dot = path.find('.');
    const Type& type = context.catalog.type(path.substr(0, dot), component_kinds);
    auto component = std::ranges::find(projection, &type, &ComponentFields::type);
    if (component == projection.end()) component = projection.insert(component, {&type});
    require_at_most(projection.size(), max_selector_terms, "the number of components in `fields`");
    add_fields(*component, dot == path.npos ? std::nullopt : std::optional(path.substr(dot + 1)));
  }
  return projection;
}

QueryRead decode_query(const v1::QueryRequest& request, const DecodeContext& context) {
  return {decode_selector(request.selector(), context),
          decode_projection(request.fields(), context), request.limit()};
}

ObserveFilter decode_filter(const v1::ObserveRequest& request, const DecodeContext& context) {
  using On = Trigger::On;
  ObserveFilter filter{.target = Entity(request.target()), .values = request.include_values()};
  if (request.on_spawned()) filter.topics.insert({On::spawned});
  if (request.on_despawned()) filter.topics.insert({On::despawned});
  for (const std::string& name : request.on_add()) {
    filter.topics.insert({On::added, &context.catalog.type(name, attachable_kinds)});
  }
  for (const std::string& name : request.on_remove()) {
    filter.topics.insert({On::removed, &context.catalog.type(name, attachable_kinds)});
  }
  for (const std::string& name : request.on_event()) {
    filter.topics.insert({On::event, &context.catalog.type(name, event_kinds)});
  }
  return filter;
}

void encode_get(const GetCopy& copy, v1::GetResponse& out) {
  for (const GetCopy::EntityCopy& entity_copy : copy.entities) {
    v1::Entity& entity = *out.add_entities();
    entity.set_id(entity_copy.entity.id());
    for (const Value& component : entity_copy.components) {
      encode_struct(component, (*entity.mutable_components())[component.type().name()]);
    }
    for (const RelationValue& link : entity_copy.relations) {
      v1::Relation& relation = *entity.add_relations();
      relation.set_type(link.value.type().name());
      relation.set_target(link.target.id());
      encode_struct(link.value, *relation.mutable_value());
    }
  }
  for (const Value& resource : copy.resources) {
    encode_struct(resource, (*out.mutable_resources())[resource.type().name()]);
  }
}

}  // namespace orrery::server
