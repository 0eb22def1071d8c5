#include "image/group_image.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "schema/component_ref_fields.hpp"
#include "schema/kinds.hpp"

namespace orrery::detail {
namespace {

std::vector<Entity> sorted_members(const EntityGroup& group) {
  std::vector<Entity> members;
  members.reserve(group.members.size());
  for (const EntityGroup::Member& member : group.members) members.push_back(member.entity);
  std::ranges::sort(members);
  return members;
}

void require_own_timers(const EntityGroup& group) {
  if (group.timers.empty()) return;
  const std::vector<Entity> members = sorted_members(group);
  TimerId last{};
  for (const EntityGroup::Timer& timer : group.timers) {
    require_well_formed(std::exchange(last, timer.id) < timer.id, "a timer has no id of its own");
    require_well_formed(std::ranges::binary_search(members, timer.owner),
                        "a timer belongs to no entity");
  }
}

std::vector<const EntityGroup::Link*> links_to_write(const EntityGroup& group, OuterLinks outer) {
  if (group.links.empty()) return {};
  const std::vector<Entity> members = sorted_members(group);
  std::vector<const EntityGroup::Link*> links;
  for (const EntityGroup::Link& link : group.links) {
    if (outer == OuterLinks::kept || (std::ranges::binary_search(members, link.source) &&
                                      std::ranges::binary_search(members, link.target))) {
      links.push_back(&link);
    }
  }
  return links;
}

double read_seconds(ImageReader& in) {
  const auto seconds = in.get<double>();
  require_well_formed(std::isfinite(seconds) && seconds >= 0, "a timer has no valid time");
  return seconds;
}

}  // namespace

Value value_in(const Patch& patch, std::size_t row) {
  Value value(patch.type());
  assign_to_record(value.record(), ref_to_patch(patch), row);
  return value;
}

void write_group(ImageWriter& out, const EntityGroup& group, const WriteValue& write_value,
                 OuterLinks outer_links) {
  out.count(group.members.size());
  if (group.members.empty()) return;
  for (const EntityGroup::Member& member : group.members) {
    out.put(member.entity);
    out.count(member.components.size());
    for (const Value& component : member.components) write_value(component);
  }
  const std::vector<const EntityGroup::Link*> links = links_to_write(group, outer_links);
  out.count(links.size());
  for (const EntityGroup::Link* link : links) {
    out.put(link->source);
    out.put(link->target);
    write_value(link->value);
  }
  out.count(group.timers.size());
  for (const EntityGroup::Timer& timer : group.timers) {
    out.put(timer.id);
    out.put(timer.owner);
    out.put(timer.remaining);
    out.put(timer.period);
    write_value(timer.event);
  }
}

EntityGroup read_group(ImageReader& in, const ReadValue& read_value) {
  const auto read_of_kind = [&](bool (*has_kind)(const Type&)) {
    std::optional<Value> value = read_value();
    require_well_formed(!value || has_kind(value->type()), "a value is of the wrong kind");
    return value;
  };
  EntityGroup group;
  group.members.resize(in.count(12));
  if (group.members.empty()) return group;
  for (EntityGroup::Member& member : group.members) {
    member.entity = in.get<Entity>();
    for (std::size_t left = in.count(4); left > 0; --left) {
      std::optional<Value> component = read_of_kind(is_component);
      if (component) member.components.push_back(*std::move(component));
    }
  }
  for (std::size_t left = in.count(20); left > 0; --left) {
    const auto source = in.get<Entity>();
    const auto target = in.get<Entity>();
    std::optional<Value> value = read_of_kind(is_relation);
    if (value) group.links.push_back({source, target, *std::move(value)});
  }
  for (std::size_t left = in.count(36); left > 0; --left) {
    const auto id = in.get<TimerId>();
    const auto owner = in.get<Entity>();
    const double remaining = read_seconds(in);
    const double period = read_seconds(in);
    std::optional<Value> event = read_of_kind(is_message);
    if (event) group.timers.push_back({id, owner, remaining, period, *std::move(event)});
  }
  require_own_timers(group);
  return group;
}

}  // namespace orrery::detail
