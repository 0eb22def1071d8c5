#include <absl/strings/str_join.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/large_values.hpp"
#include "cli/syntax/row_format.hpp"
#include "cli/syntax/selection.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

/// Prints a query's entities as a table, and then its relations as another. It flushes as it goes,
/// so memory does not grow with the number of rows.
class ResultPrinter {
 public:
  ResultPrinter(const Words& fields, Display& display)
      : groups_(display.grouper().group(fields)), display_(display) {}

  void add(const v1::QueryResponse& response) {
    for (const v1::Table& batch : response.tables()) add_entities(batch);
    for (const v1::Table& batch : response.relations()) add_relations(batch);
  }

  void flush() { write_output(table_.take_text()); }

 private:
  enum class Section : std::uint8_t { none, entities, relations };

  void add_entities(const v1::Table& batch) {
    if (std::exchange(section_, Section::entities) == Section::none) {
      Table::Row header{"ENTITY"};
      for (const FieldGroup& group : groups_) header.push_back(display_.name_of(group));
      table_.add(std::move(header));
    }
    std::vector<GroupColumns> columns;
    columns.reserve(groups_.size());
    for (const FieldGroup& group : groups_) columns.emplace_back(group, batch.columns(), display_);
    for (int row = 0; row < batch.entities_size(); ++row) {
      Table::Row cells{std::to_string(batch.entities(row))};
      for (std::size_t i = 0; i < columns.size(); ++i) {
        cells.push_back(columns[i].missing() ? tag_cell(groups_[i], batch) : columns[i].at(row));
      }
      add_row(std::move(cells));
    }
  }

  void add_relations(const v1::Table& batch) {
    if (std::exchange(section_, Section::relations) != Section::relations) {
      write_output(table_.take_text() + '\n');
      table_ = Table({"SOURCE", "RELATION", "VALUE"});
    }
    const std::string& type = batch.components(0);
    const RowFormatter values(batch.columns(), batch.omitted(), display_, type + '.');
    for (int row = 0; row < batch.entities_size(); ++row) {
      add_row({std::to_string(batch.entities(row)), fmt::format("{}:{}", type, batch.targets(row)),
               values.at(row).erase(0, 1)});
    }
  }

  void add_row(Table::Row cells) {
    constexpr std::size_t rows_per_flush = 1000;
    table_.add(std::move(cells));
    if (table_.pending_rows() >= rows_per_flush) flush();
  }

  /// A tag has no column, so its cell says whether the batch lists it among its components.
  static std::string tag_cell(const FieldGroup& group, const v1::Table& batch) {
    if (std::ranges::count(batch.omitted(), group.paths.front()) > 0) return "<too large>";
    return std::ranges::count(batch.components(), group.name) == 0 ? "-" : "yes";
  }

  std::vector<FieldGroup> groups_;
  Display& display_;
  Table table_;
  Section section_ = Section::none;
};

void print_tables(client::Stream<v1::QueryResponse>& stream, const Words& fields,
                  Display& display) {
  ResultPrinter printer(fields, display);
  QueryAssembler assembler([&](const v1::QueryResponse& whole) { printer.add(whole); });
  std::uint64_t rows = 0;
  std::uint64_t matched = 0;
  std::uint64_t tick = 0;
  bool omitted = false;
  const auto print_rest = [&] {
    assembler.finish();
    printer.flush();
    display.values().explain_cuts();
  };
  try {
    for (v1::QueryResponse response; !output_closed() && stream.read(response);) {
      matched = response.matched();
      tick = response.stamp().tick();
      const auto omits = [](const v1::Table& batch) { return !batch.omitted().empty(); };
      omitted = omitted || std::ranges::any_of(response.tables(), omits) ||
                std::ranges::any_of(response.relations(), omits);
      for (const v1::Table& batch : response.tables()) rows += batch.entities_size();
      assembler.add(std::exchange(response, {}));
    }
  } catch (const client::CallError& error) {
    // This error comes after every row, and must not lose those that wait to be printed.
    if (omitted && error.code() == grpc::RESOURCE_EXHAUSTED) print_rest();
    throw;
  }
  if (output_closed()) return;
  print_rest();
  const std::string total = format_count(matched, "entity", "entities");
  print_note(rows == matched
                 ? fmt::format("{} at tick {}", total, tick)
                 : fmt::format("{} of {} at tick {}; --limit 0 shows all", rows, total, tick));
}

ExitCode run_query(const Invocation& invocation) {
  constexpr std::uint64_t default_table_rows = 20;
  for (const char* other : {"--fields", "--relations", "--json"}) {
    invocation.reject_together("--ids", other);
  }
  const bool ids = invocation.has("--ids");
  const bool as_table = !ids && !invocation.json();
  v1::QueryRequest request;
  request.set_limit(
      invocation.unsigned_value("--limit", 0).value_or(as_table ? default_table_rows : 0));
  Display display(invocation, ValueFormatter::Width::cell);
  const Catalog& catalog = display.catalog();
  *request.mutable_selector() = selector_of(invocation.operands(), invocation, catalog);
  const Words fields = ids ? Words() : shown_fields(invocation.operands(), invocation, catalog);
  request.mutable_fields()->Assign(fields.begin(), fields.end());
  for (const std::string& path : shown_relations(invocation, catalog)) request.add_relations(path);

  const auto stream = invocation.open_stream(request);
  if (as_table) {
    print_tables(*stream, fields, display);
    return ExitCode::ok;
  }
  for (v1::QueryResponse response; !output_closed() && stream->read(response);) {
    if (invocation.print_if_json(response)) continue;
    for (const v1::Table& batch : response.tables()) {
      write_output(absl::StrJoin(batch.entities(), "\n") + '\n');
    }
  }
  return ExitCode::ok;
}

}  // namespace

Command query_command() {
  return {.name = "query",
          .summary = "List the entities that match, with their fields",
          .operands = {"TERM", "What to match, and so which fields to show", 0, Operands::any},
          .flags = {without_flag,
                    fields_flag,
                    relations_flag,
                    full_flag,
                    {"--limit", "N", "The most rows, or 0 for all; a table has 20 by default"},
                    {"--ids", "", "Print only the ids, one a line"}},
          .details = std::string(selection_help) + R"(
  Health.current        has the component; shows this field alone
  Character             has each component of this bundle
  ID                    is one of the ids that are given)",
          .examples = {"query Health Transform.position",
                       "query 'Health.current<50' --without AI --fields Health,Mass --limit 100",
                       "query 4294967296 4294967297 Bag.items --full",
                       "query Health --without ChildOf --relations Likes",
                       "query MemberOf:4294967296 --ids", "query Health --json > health.jsonl"},
          .run = run_query};
}

}  // namespace orrery::cli
