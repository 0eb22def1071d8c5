#include "grpc/view_codec.hpp"

#include <algorithm>
#include <cmath>

#include "grpc/read_codec.hpp"
#include "grpc/selector_codec.hpp"

namespace orrery::server {
namespace {

std::vector<FieldRef> decode_axes(const v1::Region& region, const DecodeContext& context) {
  if (region.axes_size() != 2 && region.axes_size() != 3) {
    refuse("a region has 2 or 3 axes, and this has {}", region.axes_size());
  }
  std::vector<FieldRef> axes;
  for (const std::string& path : region.axes()) {
    const FieldType type = axes.emplace_back(context.catalog.field(path)).field().type();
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
  View view{.read = {.selector = decode_selector(given.selector(), context),
                     .projection = decode_projection(given.fields(), context)},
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
