#include "grpc/read_codec.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "grpc/column_codec.hpp"
#include "grpc/selector_codec.hpp"
#include "grpc/value_codec.hpp"

namespace orrery::server {
namespace {

/// Each path into a compound field is read for every row, and is repeated in every table.
constexpr std::size_t max_paths = 1024;
constexpr std::size_t max_path_bytes = 256 << 10;

/// Adds the fields that lie within `prefix`, or all of them if there is none, in the type's order.
/// Returns whether there are any.
bool add_fields(ComponentFields& component, std::optional<std::string_view> prefix) {
  bool found = false;
  for (std::size_t i = 0; i < component.type->fields().size(); ++i) {
    if (prefix && !is_field_within(component.type->fields()[i].name, *prefix)) continue;
    found = true;
    const FieldRef field{component.type, i};
    if (std::ranges::count(component.fields, field) == 0) component.fields.push_back(field);
  }
  return found;
}

/// Decodes names of types, of fields, of groups of nested fields and of parts of compound fields.
/// The number of types is bounded if they are read for every entity, and `what` then names it.
std::vector<ComponentFields> decode_paths(const WireNames& paths, const KindRange& kinds,
                                          std::string_view what, const DecodeContext& context) {
  std::vector<ComponentFields> projection;
  std::set<std::string_view> seen;
  std::size_t parts = 0;
  std::size_t part_bytes = 0;
  for (const std::string_view path : paths) {
    if (!seen.insert(path).second) continue;
    const std::size_t dot = path.find('.');
    const Type& type = context.catalog.type(path.substr(0, dot), kinds);
    auto component = std::ranges::find(projection, &type, &ComponentFields::type);
    if (component == projection.end()) component = projection.insert(component, {&type});
    if (!what.empty()) require_at_most(projection.size(), max_selector_terms, what);
    const auto prefix = dot == path.npos ? std::nullopt : std::optional(path.substr(dot + 1));
    if (add_fields(*component, prefix) || !prefix) continue;

    component->fields.push_back(type.field(*prefix));
    require_at_most(++parts, max_paths, "the number of paths into compound fields");
    require_at_most(part_bytes += path.size(), max_path_bytes,
                    "the size in bytes of the paths into compound fields");
  }
  return projection;
}

/// Decodes what a QueryRequest and a View have in common.
template <class Message>
QueryRead decode_read(const Message& given, const DecodeContext& context) {
  return {.selector = decode_selector(given.selector(), context),
          .projection = decode_paths(given.fields(), component_kinds,
                                     "the number of components in `fields`", context),
          .relations = decode_paths(given.relations(), relation_kinds,
                                    "the number of types in `relations`", context)};
}

std::vector<FieldRef> decode_axes(const v1::Region& region, const DecodeContext& context) {
  if (region.axes_size() != 2 && region.axes_size() != 3) {
    refuse("a region has 2 or 3 axes, and this has {}", region.axes_size());
  }
  std::vector<FieldRef> axes;
  for (const std::string& path : region.axes()) {
    const FieldType type = axes.emplace_back(context.catalog.field(path)).shape().type();
    if (std::ranges::count(axes, axes.back()) > 1) refuse("the axis {} is named twice", path);
    if (type != FieldType::f32 && type != FieldType::f64) {
      refuse("the axis {} is of type {}, and an axis must be f32 or f64", path, to_string(type));
    }
  }
  return axes;
}

Region decode_region(const v1::Region& given, const DecodeContext& context) {
  Region region{.axes = decode_axes(given, context),
                .sphere = {.radius = given.radius()},
                .follow = Entity(given.follow()),
                .nearest = given.nearest()};
  if (!std::isfinite(given.radius()) || given.radius() < 0) {
    refuse("the radius is {}, and must be finite and not negative", given.radius());
  }
  if (given.center().empty() == (given.follow() == 0)) {
    refuse("a region takes exactly one of `center` and `follow`");
  }
  if (!given.center().empty() && given.center_size() != given.axes_size()) {
    refuse("the center has {} numbers for {} axes", given.center_size(), given.axes_size());
  }
  for (int axis = 0; axis < given.center_size(); ++axis) {
    if (!std::isfinite(given.center(axis)))
      refuse("the center is not finite on {}", given.axes(axis));
    region.sphere.center.at(axis) = given.center(axis);
  }
  return region;
}

View decode_view(const v1::View& given, const DecodeContext& context) {
  if (!given.resources().empty() && !given.has_selector() && !given.has_region() &&
      given.fields().empty() && given.relations().empty()) {
    v1::View of_no_entities = given;
    of_no_entities.mutable_selector()->mutable_entities();
    return decode_view(of_no_entities, context);
  }
  View view{.read = decode_read(given, context),
            .resources = decode_paths(given.resources(), resource_kinds, {}, context),
            .selector_key = given.selector().SerializeAsString()};
  view.renew = [bytes = given.SerializeAsString()](const Catalog& catalog, const Limits& limits) {
    v1::View again;
    again.ParseFromString(bytes);
    return decode_view(again, {catalog, limits});
  };
  if (!given.has_region()) return view;
  view.region = decode_region(given.region(), context);
  for (const FieldRef& axis : view.region->axes) view.read.implied.push_back(axis.type);
  return view;
}

}  // namespace

GetRead decode_get(const v1::GetRequest& request, const DecodeContext& context) {
  return {decode_entities(request.entities()),
          decode_paths(request.fields(), attachable_kinds, {}, context),
          decode_paths(request.resources(), resource_kinds, {}, context)};
}

QueryRead decode_query(const v1::QueryRequest& request, const DecodeContext& context) {
  QueryRead read = decode_read(request, context);
  read.limit = request.limit();
  return read;
}

ObserveFilter decode_filter(const v1::ObserveRequest& request, const DecodeContext& context) {
  using On = Trigger::On;
  ObserveFilter filter{.target = Entity(request.target()), .values = request.include_values()};
  if (request.on_spawned()) filter.topics.insert({On::spawned});
  if (request.on_despawned()) filter.topics.insert({On::despawned});
  const auto add = [&](On on, const WireNames& names, const KindRange& kinds) {
    for (const auto& name : names) filter.topics.insert({on, &context.catalog.type(name, kinds)});
  };
  add(On::added, request.on_add(), attachable_kinds);
  add(On::removed, request.on_remove(), attachable_kinds);
  add(On::event, request.on_event(), event_kinds);
  return filter;
}

void encode_get(const GetCopy& copy, v1::GetResponse& out) {
  require_fit(copy);
  for (const GetCopy::EntityCopy& entity_copy : copy.entities) {
    v1::Entity& entity = *out.add_entities();
    entity.set_id(entity_copy.entity.id());
    for (const auto& [named, values, target] : entity_copy.values) {
      if (!target) {
        encode_struct(named->fields, values, (*entity.mutable_components())[named->type->name()]);
        continue;
      }
      v1::Relation& relation = *entity.add_relations();
      relation.set_type(named->type->name());
      relation.set_target(target.id());
      encode_struct(named->fields, values, *relation.mutable_value());
    }
  }
  for (const auto& [named, values, target] : copy.resources) {
    encode_struct(named->fields, values, (*out.mutable_resources())[named->type->name()]);
  }
}

ViewChanges decode_view_changes(const v1::WatchRequest& request, const DecodeContext& context) {
  require_at_most(request.set_size() + request.remove_size(), max_view_changes,
                  "the number of views in the request");
  ViewChanges changes{.remove = {request.remove().begin(), request.remove().end()},
                      .every_ticks = request.every_ticks()};
  for (const v1::View& view : request.set()) {
    ViewChanges::Set& set = changes.set.emplace_back(ViewChanges::Set{view.id()});
    try {
      set.view = std::make_shared<const View>(decode_view(view, context));
    } catch (const std::exception&) {
      set.error = current_status().message;
      context.deferred_error = true;
    }
  }
  return changes;
}

}  // namespace orrery::server
