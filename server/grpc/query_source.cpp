#include "grpc/query_source.hpp"

#include <fmt/core.h>

#include "grpc/message_codec.hpp"

namespace orrery::server {

std::optional<std::string> QuerySource::next() {
  if (all_sent_) throw StatusError(Code::resource_exhausted, omission_);
  if (deferred_.make) answer_ = std::exchange(deferred_.make, nullptr)();
  google::protobuf::Arena arena;
  auto& response = *v1::QueryResponse::default_instance().New(&arena);
  encode_stamp(stamp_, *response.mutable_stamp());
  response.set_matched(answer_.matched);

  MessageBudget room;
  all_sent_ = add_edits(room, response) && add_tables(room, response);
  return encode_response(response, "one row");
}

bool QuerySource::add_edits(MessageBudget& room, v1::QueryResponse& response) {
  const auto add = [&]() -> v1::FieldEdits& { return *response.add_edited(); };
  while (!edits_.empty() && edits_.front().encode(room, add)) edits_.pop_front();
  return edits_.empty();
}

bool QuerySource::add_tables(MessageBudget& room, v1::QueryResponse& response) {
  while (!answer_.pieces.empty()) {
    const QueryAnswer::Piece& piece = answer_.pieces.front();
    if (!table_) table_ = piece.make();
    const QueryCopy::Table& table = *table_;
    if (row_ < table.rows.count) {
      const RowRange range =
          room.take(table.rows, {row_, table.rows.count}, names_bytes(table.components), true);
      if (range.size() == 0) return false;
      encode_rows(table, range,
                  piece.of_relation ? *response.add_relations() : *response.add_tables());
      row_ = range.end;
      // Edits point into the table, so it stays until they are sent.
      if (row_ < table.rows.count || !edits_.empty()) return false;
    }
    // A response has each table once.
    const bool ends_response = piece.continues && !room.empty();
    answer_.pieces.pop_front();
    table_.reset();
    row_ = 0;
    if (ends_response) return false;
  }
  return true;
}

void QuerySource::encode_rows(const QueryCopy::Table& table, RowRange range, v1::Table& out) {
  ColumnIndices left_out = encode_table(table.components, table.rows, range, out);
  for (CellEdits& cell : defer_compound_values(table, range.begin, left_out, out)) {
    edits_.emplace_back(std::move(cell));
  }
  encode_omitted(table.rows, left_out, *out.mutable_omitted());
  if (left_out.empty() || !omission_.empty()) return;
  omission_ = fmt::format(
      "every row was sent, but entity {} without {}, because a row holds at most {} bytes; ask "
      "for fewer fields",
      out.entities(0), out.omitted(0), max_response_bytes);
}

}  // namespace orrery::server
