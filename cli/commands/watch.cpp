#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/syntax/numbers.hpp"
#include "cli/syntax/selection.hpp"
#include "cli/syntax/value_format.hpp"
#include "cli/terminal/interrupt_handler.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

v1::Region region_of(const Invocation& invocation, const Catalog& catalog) {
  if (!invocation.has("--axes") || !invocation.has("--radius") ||
      invocation.has("--center") == invocation.has("--follow")) {
    reject("a region needs --axes, --radius, and either --center or --follow");
  }
  v1::Region region;
  for (const std::string& axis : expand_fields(invocation.split_values("--axes"), catalog)) {
    region.add_axes(axis);
  }
  for (const std::string& number : invocation.split_values("--center")) {
    region.add_center(parse_double("each part of --center", number));
  }
  region.set_follow(invocation.unsigned_value("--follow", 1, UINT64_MAX).value_or(0));
  region.set_radius(parse_double("--radius", *invocation.value("--radius"), 0));
  region.set_nearest(invocation.unsigned_value("--nearest", 1).value_or(0));
  return region;
}

v1::WatchRequest watch_request(const Invocation& invocation, const Catalog& catalog) {
  v1::WatchRequest request;
  request.set_every_ticks(invocation.unsigned_value("--every-ticks", 1).value_or(1));
  v1::View& view = *request.add_set();
  view.set_id(1);
  *view.mutable_selector() = selector_of(invocation, catalog);
  for (const std::string& field : shown_fields(invocation, catalog)) view.add_fields(field);
  if (std::ranges::any_of(Words{"--axes", "--center", "--follow", "--radius", "--nearest"},
                          [&](const std::string& flag) { return invocation.has(flag); })) {
    *view.mutable_region() = region_of(invocation, catalog);
  }
  return request;
}

/// Returns the names of the batch's components that have no column, so that tags are shown too.
std::string tags_of(const v1::Table& batch) {
  std::string tags;
  for (const std::string& name : batch.components()) {
    const auto belongs_to_component = [&](const auto& column) {
      return column.field().starts_with(name + '.');
    };
    if (std::ranges::none_of(batch.columns(), belongs_to_component)) tags += ' ' + name;
  }
  return tags;
}

void print_batch(const std::string& prefix, const v1::Table& batch, const std::string& tags,
                 const FieldGrouper& grouper) {
  const RowFormatter values(batch.columns(), grouper);
  std::string text;
  for (int row = 0; row < batch.entities_size(); ++row) {
    const std::string shown = values.at(row) + format_omitted(batch.omitted()) + tags;
    text += printable(
        fmt::format("{}  {}{}{}", prefix, batch.entities(row), shown.empty() ? "" : " ", shown));
    text += '\n';
  }
  write_output(text);
}

void print_delta(const v1::ViewDelta& delta, std::uint64_t tick, const FieldGrouper& grouper) {
  const auto prefix = [tick](const char* what) { return fmt::format("tick {}  {:7}", tick, what); };
  v1::Table left;
  *left.mutable_entities() = delta.left();
  print_batch(prefix("left"), left, "", grouper);
  for (const v1::Table& batch : delta.entered()) {
    print_batch(prefix("entered"), batch, tags_of(batch), grouper);
  }
  for (const v1::Table& batch : delta.updated()) print_batch(prefix("updated"), batch, "", grouper);
}

ExitCode run_watch(const Invocation& invocation) {
  std::uint64_t remaining = invocation.unsigned_value("--count", 1).value_or(UINT64_MAX);
  const Catalog catalog(invocation.daemon());
  const FieldGrouper grouper(catalog);
  bool announced = false;
  read_until_interrupted(*invocation.open_stream(watch_request(invocation, catalog)),
                         [&](const v1::WatchResponse& response) {
                           const bool printed = invocation.print_if_json(response);
                           for (const v1::ViewDelta& delta : response.deltas()) {
                             if (!delta.error().empty()) reject("{}", delta.error());
                           }
                           if (!printed) {
                             const std::uint64_t tick = response.stamp().tick();
                             if (!std::exchange(announced, true))
                               print_note(fmt::format("watching from tick {}", tick));
                             for (const v1::ViewDelta& delta : response.deltas())
                               print_delta(delta, tick, grouper);
                           }
                           return response.partial() || --remaining > 0;
                         });
  return ExitCode::ok;
}

}  // namespace

Command watch_command() {
  return {.name = "watch",
          .summary = "Follow a view: who enters it, who leaves, and whose values change",
          .operands = {"TERM", "What to match and show, as for `query`", 0, Operands::any},
          .flags = {without_flag,
                    fields_flag,
                    {"--axes", "FIELD,...", "The 2 or 3 float fields of a region"},
                    {"--center", "X,Y[,Z]", "Centre the region on this point"},
                    {"--follow", "ID", "Centre the region on this entity"},
                    {"--radius", "R", "The region's radius"},
                    {"--nearest", "N", "Keep only so many of the region's entities"},
                    {"--every-ticks", "N", "Ticks between frames; 1 by default"},
                    {"--count", "N", "End after so many frames"}},
          .details = selection_help,
          .examples = {"watch Commander", "watch HitPoints MemberOf:4294967296 --every-ticks 60",
                       "watch Position --axes Position.at --center 0,0 --radius 20 --nearest 5",
                       "watch Health --axes Transform.position --follow 4294967296 --radius 10"},
          .run = run_watch};
}

}  // namespace orrery::cli
