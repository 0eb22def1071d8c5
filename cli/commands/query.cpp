#include <absl/strings/str_join.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/syntax/selection.hpp"
#include "cli/syntax/value_format.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

/// Prints a query's rows as a table. It flushes as it goes, so memory does not grow with the number
/// of rows.
class ResultPrinter {
 public:
  explicit ResultPrinter(std::vector<FieldGroup> groups) : groups_(std::move(groups)) {
    Table::Row header{"ENTITY"};
    for (const FieldGroup& group : groups_) header.push_back(group.name);
    table_.add(std::move(header));
  }

  void add(const v1::Table& batch) {
    constexpr std::size_t rows_per_flush = 1000;
    std::vector<GroupColumns> columns;
    columns.reserve(groups_.size());
    for (const FieldGroup& group : groups_) columns.emplace_back(group, batch.columns());
    for (int row = 0; row < batch.entities_size(); ++row) {
      Table::Row cells{std::to_string(batch.entities(row))};
      for (std::size_t i = 0; i < columns.size(); ++i) {
        cells.push_back(columns[i].missing() ? tag_cell(groups_[i], batch) : columns[i].at(row));
      }
      table_.add(std::move(cells));
      if (table_.pending_rows() == rows_per_flush) flush();
    }
  }

  void flush() { write_output(table_.take_text()); }

 private:
  /// A tag has no column, so its cell says whether the batch lists it among its components.
  static std::string tag_cell(const FieldGroup& group, const v1::Table& batch) {
    if (std::ranges::count(batch.omitted(), group.paths.front()) > 0) return "<too large>";
    return std::ranges::count(batch.components(), group.name) == 0 ? "-" : "yes";
  }

  std::vector<FieldGroup> groups_;
  Table table_;
};

ExitCode run_query(const Invocation& invocation) {
  constexpr std::uint64_t default_table_rows = 20;
  invocation.reject_together("--ids", "--fields");
  invocation.reject_together("--ids", "--json");
  const bool ids = invocation.has("--ids");
  const bool as_table = !ids && !invocation.json();
  v1::QueryRequest request;
  request.set_limit(
      invocation.unsigned_value("--limit", 0).value_or(as_table ? default_table_rows : 0));
  const Catalog catalog(invocation.daemon());
  *request.mutable_selector() = selector_of(invocation, catalog);
  const Words fields = ids ? Words() : shown_fields(invocation, catalog);
  request.mutable_fields()->Assign(fields.begin(), fields.end());

  ResultPrinter printer(FieldGrouper(catalog).group(fields));
  std::uint64_t rows = 0;
  bool omitted = false;
  v1::QueryResponse response;
  for (const auto stream = invocation.open_stream(request);
       !output_closed() && stream->read(response);) {
    if (invocation.print_if_json(response)) continue;
    for (const v1::Table& batch : response.tables()) {
      rows += batch.entities_size();
      if (as_table) printer.add(batch);
      omitted = omitted || !batch.omitted().empty();
      if (ids) write_output(absl::StrJoin(batch.entities(), "\n") + '\n');
    }
    // The stream will end with an error, which must not lose the rows that wait to be printed.
    if (as_table && omitted) printer.flush();
  }
  if (!as_table || output_closed()) return ExitCode::ok;
  if (rows > 0) printer.flush();
  const std::string total = format_count(response.matched(), "entity", "entities");
  print_note(rows == response.matched()
                 ? fmt::format("{} at tick {}", total, response.stamp().tick())
                 : fmt::format("{} of {} at tick {}; --limit 0 shows all", rows, total,
                               response.stamp().tick()));
  return ExitCode::ok;
}

}  // namespace

Command query_command() {
  return {.name = "query",
          .summary = "List the entities that match, with their fields",
          .operands = {"TERM", "What to match, and so which fields to show", 0, Operands::any},
          .flags = {without_flag,
                    fields_flag,
                    {"--limit", "N", "The most rows, or 0 for all; a table has 20 by default"},
                    {"--ids", "", "Print only the ids, one a line"}},
          .details = std::string(selection_help) + R"(
  Health.current        has the component; shows this field alone
  Character             has each component of this bundle)",
          .examples = {"query Health Transform.position",
                       "query 'Health.current<50' --without AI --fields Health,Mass --limit 100",
                       "query MemberOf:4294967296 --ids", "query Health --json > health.jsonl"},
          .run = run_query};
}

}  // namespace orrery::cli
