#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/large_values.hpp"
#include "cli/syntax/numbers.hpp"
#include "cli/syntax/row_format.hpp"
#include "cli/syntax/selection.hpp"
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
  for (const std::string& axis :
       expand_fields(parse_term_lists(invocation.values("--axes")), catalog)) {
    // An array stands for its elements, as a vector does for its fields.
    const std::size_t dot = axis.find('.');
    const std::string type = axis.substr(0, dot);
    if (dot == std::string::npos) reject("the tag {} has no fields to be axes", type);
    for (const Part& leaf : find_part(catalog.type(type), axis.substr(dot + 1)).leaves()) {
      region.add_axes(type + '.' + leaf.path);
    }
  }
  for (const std::string& number : invocation.split_values("--center")) {
    region.add_center(parse_double("each part of --center", number));
  }
  region.set_follow(invocation.unsigned_value("--follow", 1, UINT64_MAX).value_or(0));
  region.set_radius(parse_double("--radius", *invocation.value("--radius"), 0));
  region.set_nearest(invocation.unsigned_value("--nearest", 1).value_or(0));
  return region;
}

v1::View view_of(const Invocation& invocation, const Catalog& catalog) {
  Words words;
  std::vector<Term> resources;
  for (const std::string& word : invocation.operands()) {
    const v1::Schema* type =
        parse_entity_id(word) ? nullptr : catalog.find_type(parse_term(word).name);
    if (type != nullptr && type->kind() == v1::KIND_RESOURCE) {
      resources.push_back(parse_term(word));
    } else {
      words.push_back(word);
    }
  }
  v1::View view;
  view.set_id(1);
  for (const std::string& path : expand_fields(resources, catalog)) view.add_resources(path);
  for (const std::string& path : shown_fields(words, invocation, catalog)) view.add_fields(path);
  for (const std::string& path : shown_relations(invocation, catalog)) view.add_relations(path);
  // An empty selector would add every entity to a view of resources.
  if (resources.empty() || !words.empty() || invocation.has("--without")) {
    *view.mutable_selector() = selector_of(words, invocation, catalog);
  }
  if (std::ranges::any_of(Words{"--axes", "--center", "--follow", "--radius", "--nearest"},
                          [&](const std::string& flag) { return invocation.has(flag); })) {
    *view.mutable_region() = region_of(invocation, catalog);
  }
  return view;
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

/// Prints one frame's deltas, a line for each row that changed.
class DeltaPrinter {
 public:
  DeltaPrinter(std::uint64_t tick, Display& display) : tick_(tick), display_(display) {}

  void print(const v1::ViewDelta& delta) {
    for (const std::uint64_t entity : delta.left()) add_line("left", std::to_string(entity));
    for (const v1::Table& batch : delta.entered()) add_entities("entered", batch, tags_of(batch));
    for (const v1::Table& batch : delta.updated()) add_entities("updated", batch, "");
    for (const v1::Table& batch : delta.unrelated()) add_relations("unrelated", batch);
    for (const v1::Table& batch : delta.related()) add_relations("related", batch);
    for (const std::string& type : delta.resources_left()) add_line("left", type);
    for (const v1::Table& batch : delta.resources()) {
      const std::string values = RowFormatter(batch.columns(), batch.omitted(), display_).at(0);
      add_line("resource", (values + tags_of(batch)).erase(0, 1));
    }
    for (const v1::FieldEdits& edits : delta.edited()) add_edits(edits);
    write_output(std::exchange(text_, {}));
  }

 private:
  void add_line(const char* what, const std::string& row) {
    text_ += printable(fmt::format("tick {}  {:9}  {}", tick_, what, row)) + '\n';
  }

  void add_entities(const char* what, const v1::Table& batch, const std::string& tags) {
    const RowFormatter values(batch.columns(), batch.omitted(), display_);
    for (int row = 0; row < batch.entities_size(); ++row) {
      const std::string shown = values.at(row) + tags;
      add_line(what, fmt::format("{}{}{}", batch.entities(row), shown.empty() ? "" : " ", shown));
    }
  }

  void add_relations(const char* what, const v1::Table& batch) {
    const std::string& type = batch.components(0);
    const RowFormatter values(batch.columns(), batch.omitted(), display_, type + '.');
    for (int row = 0; row < batch.entities_size(); ++row) {
      add_line(what, fmt::format("{}  {}:{}{}", batch.entities(row), type, batch.targets(row),
                                 values.at(row)));
    }
  }

  void add_edits(const v1::FieldEdits& edits) {
    if (edits.entity() == 0) return add_line("resource", format_edits(edits, display_));
    if (edits.target() == 0) {
      return add_line("updated",
                      fmt::format("{}  {}", edits.entity(), format_edits(edits, display_)));
    }
    const std::string type = edits.field().substr(0, edits.field().find('.'));
    add_line("related", fmt::format("{}  {}:{} {}", edits.entity(), type, edits.target(),
                                    format_edits(edits, display_, type + '.')));
  }

  std::uint64_t tick_;
  Display& display_;
  std::string text_;
};

void print_frame(std::vector<v1::ViewDelta> deltas, const v1::Stamp& stamp, Display& display) {
  assemble_large_values(deltas);
  display.follow(stamp);
  DeltaPrinter printer(stamp.tick(), display);
  for (const v1::ViewDelta& delta : deltas) printer.print(delta);
  display.values().explain_cuts();
}

ExitCode run_watch(const Invocation& invocation) {
  std::uint64_t remaining = invocation.unsigned_value("--count", 1).value_or(UINT64_MAX);
  Display display(invocation, ValueFormatter::Width::line);
  v1::WatchRequest request;
  request.set_every_ticks(invocation.unsigned_value("--every-ticks", 1).value_or(1));
  *request.add_set() = view_of(invocation, display.catalog());
  bool announced = false;
  std::vector<v1::ViewDelta> frame;
  read_until_interrupted(*invocation.open_stream(request), [&](v1::WatchResponse& response) {
    const bool printed = invocation.print_if_json(response);
    for (v1::ViewDelta& delta : *response.mutable_deltas()) {
      if (!delta.error().empty()) reject("{}", delta.error());
      if (!printed) frame.push_back(std::move(delta));
    }
    if (!printed && !std::exchange(announced, true)) {
      print_note(fmt::format("watching from tick {}", response.stamp().tick()));
    }
    if (response.partial()) return true;
    if (!printed) print_frame(std::exchange(frame, {}), response.stamp(), display);
    return --remaining > 0;
  });
  return ExitCode::ok;
}

}  // namespace

Command watch_command() {
  return {.name = "watch",
          .summary = "Follow a view: who enters it, who leaves, and whose values change",
          .operands = {"TERM", "What to match and show, as for `query`, and resources", 0,
                       Operands::any},
          .flags = {without_flag,
                    fields_flag,
                    relations_flag,
                    full_flag,
                    {"--axes", "FIELD,...", "The 2 or 3 float fields of a region"},
                    {"--center", "X,Y[,Z]", "Centre the region on this point"},
                    {"--follow", "ID", "Centre the region on this entity"},
                    {"--radius", "R", "The region's radius"},
                    {"--nearest", "N", "Keep only so many of the region's entities"},
                    {"--every-ticks", "N", "Ticks between frames; 1 by default"},
                    {"--count", "N", "End after so many frames"}},
          .details = std::string(selection_help) + R"(
  ID                    is one of the ids that are given
A resource, or a part of one, is followed too. A change within a list, a map or a large array is
shown by its path, and Bag.items[2:3]=[A,B] puts A and B in place of element 2.)",
          .examples = {"watch Commander", "watch HitPoints MemberOf:4294967296 --every-ticks 60",
                       "watch Totals", "watch 4294967296 Health --relations MemberOf",
                       "watch Position --axes Position.at --center 0,0 --radius 20 --nearest 5",
                       "watch Health --axes Transform.position --follow 4294967296 --radius 10"},
          .run = run_watch};
}

}  // namespace orrery::cli
