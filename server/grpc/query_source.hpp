#pragma once

#include <deque>

#include "grpc/edit_encoder.hpp"
#include "views/capture_query.hpp"
#include "views/stream_set.hpp"

namespace orrery::server {

/// Sends a query's result, a message at a time.
class QuerySource final : public StreamSource {
 public:
  QuerySource(const Stamp& stamp, Deferred<QueryAnswer> answer)
      : stamp_(stamp), deferred_(std::move(answer)) {}

  std::optional<std::string> next() override;
  [[nodiscard]] std::size_t next_copy_bytes() const override { return deferred_.bytes; }
  [[nodiscard]] bool is_reply() const override { return true; }
  [[nodiscard]] bool exhausted() const override { return all_sent_ && omission_.empty(); }
  [[nodiscard]] bool holds_copy() const override { return !all_sent_; }

 private:
  /// These add what fits, and return whether that was all.
  bool add_edits(MessageBudget& room, v1::QueryResponse& response);
  bool add_tables(MessageBudget& room, v1::QueryResponse& response);
  void encode_rows(const QueryCopy::Table& table, RowRange range, v1::Table& out);

  Stamp stamp_;
  Deferred<QueryAnswer> deferred_;
  QueryAnswer answer_;
  /// The table of the answer's first piece, once it has been made, and its next row.
  std::optional<QueryCopy::Table> table_;
  std::size_t row_ = 0;
  /// The values of the latest row that did not fit its response.
  std::deque<EditEncoder> edits_;
  bool all_sent_ = false;
  /// The error that ends the call, if some row was not sent whole.
  std::string omission_;
};

}  // namespace orrery::server
