#pragma once

#include <deque>

#include "grpc/edit_encoder.hpp"
#include "views/capture.hpp"
#include "views/stream_set.hpp"

namespace orrery::server {

/// Sends a query's result, a message at a time.
class QuerySource final : public StreamSource {
 public:
  QuerySource(const Stamp& stamp, QueryCopy copy) : stamp_(stamp), copy_(std::move(copy)) {}

  std::optional<std::string> next() override;
  [[nodiscard]] bool exhausted() const override { return all_sent_ && omission_.empty(); }
  [[nodiscard]] bool holds_copy() const override { return !all_sent_; }

 private:
  /// These add what fits, and return whether that was all.
  bool add_edits(MessageBudget& room, v1::QueryResponse& response);
  bool add_tables(MessageBudget& room, v1::QueryResponse& response);
  void encode_rows(const QueryCopy::Table& table, RowRange range, v1::Table& out);

  Stamp stamp_;
  QueryCopy copy_;
  /// Counts the tables of entities, and then those of relations.
  std::size_t table_ = 0;
  std::size_t row_ = 0;
  /// The values of the latest row that did not fit its response.
  std::deque<EditEncoder> edits_;
  bool all_sent_ = false;
  /// The error that ends the call, if some row was not sent whole.
  std::string omission_;
};

}  // namespace orrery::server
