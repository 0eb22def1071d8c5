#include "cli/inspector/map_frame.hpp"

#include <cmath>
#include <span>

#include "cli/inspector/json.hpp"
#include "cli/inspector/markers.hpp"

namespace orrery::cli::inspector {
namespace {

using google::protobuf::Struct;
using google::protobuf::Value;

constexpr double max_cells = 1 << 20;

Grid grid_of(Struct given) {
  const auto number = [&](const char* name) {
    return (*given.mutable_fields())[name].number_value();
  };
  const double columns = number("columns");
  const double rows = number("rows");
  const bool valid = number("cell") > 0 && columns >= 1 && rows >= 1 && columns * rows <= max_cells;
  if (!valid) {
    throw std::invalid_argument("the grid must have from 1 to 1,048,576 cells of some size");
  }
  return {number("x"), number("y"), number("cell"), static_cast<std::size_t>(columns),
          static_cast<std::size_t>(rows)};
}

/// Writes the extent as [minimum, maximum], or as null if it is empty.
void write_json(const Extent& extent, Value& out) {
  out.set_null_value({});
  if (extent.minimum > extent.maximum) return;
  out.mutable_list_value()->add_values()->set_number_value(extent.minimum);
  out.mutable_list_value()->add_values()->set_number_value(extent.maximum);
}

void write_json(const PointCloud::Group& group, Value& out) {
  auto& fields = *out.mutable_struct_value()->mutable_fields();
  fields["entities"].set_number_value(static_cast<double>(group.entities));
  auto& names = *fields["components"].mutable_list_value();
  for (const std::string& name : group.components) names.add_values()->set_string_value(name);
}

std::string header_of(const PointCloudCache::Entry& latest) {
  const PointCloud& cloud = *latest.cloud;
  const std::chrono::duration<double, std::milli> cooldown =
      latest.refresh_at - PointCloudCache::Clock::now();
  Struct header;
  auto& fields = *header.mutable_fields();
  fields["timeline"].set_string_value(std::to_string(cloud.stamp.timeline()));
  fields["revision"].set_string_value(std::to_string(cloud.stamp.revision()));
  fields["matched"].set_number_value(static_cast<double>(cloud.totals.matched));
  fields["placed"].set_number_value(static_cast<double>(cloud.totals.placed));
  fields["cooldownMs"].set_number_value(std::ceil(cooldown.count()));
  write_json(cloud.totals.x, fields["x"]);
  write_json(cloud.totals.y, fields["y"]);
  write_json(cloud.totals.value, fields["value"]);
  auto& groups = *fields["groups"].mutable_list_value();
  for (const PointCloud::Group& group : cloud.totals.groups)
    write_json(group, *groups.add_values());
  return to_json(header);
}

template <class T>
void append_bytes(std::string& out, std::span<const T> values) {
  out.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

}  // namespace

std::string map_frame(PointCloudCache& cache, const std::string& json) {
  auto request = from_json<Struct>(json);
  auto& parts = *request.mutable_fields();
  const Grid grid = grid_of(parts["grid"].struct_value());
  const PointCloudCache::Entry latest =
      cache.latest(from_json<v1::QueryRequest>(to_json(parts["query"].struct_value())), grid);
  const std::vector<Marker> markers = bin_points(*latest.cloud, grid);

  std::string header = header_of(latest);
  while ((sizeof(std::uint32_t) + header.size()) % alignof(Marker) != 0) header += ' ';
  const auto header_bytes = static_cast<std::uint32_t>(header.size());
  std::string frame;
  append_bytes(frame, std::span(&header_bytes, 1));
  frame += header;
  append_bytes(frame, std::span(markers));
  return frame;
}

}  // namespace orrery::cli::inspector
