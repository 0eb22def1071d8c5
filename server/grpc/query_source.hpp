#pragma once

#include <orrery/v1/world.pb.h>

#include "grpc/column_codec.hpp"
#include "grpc/message_codec.hpp"
#include "views/capture.hpp"
#include "views/stream_set.hpp"

namespace orrery::server {

/// Sends a query's result, a message at a time.
class QuerySource final : public StreamSource {
 public:
  QuerySource(const Stamp& stamp, QueryCopy copy) : stamp_(stamp), copy_(std::move(copy)) {}

  std::optional<std::string> next() override {
    v1::QueryResponse response;
    encode_stamp(stamp_, *response.mutable_stamp());
    response.set_matched(copy_.matched);

    MessageBudget room;
    for (; table_ < copy_.tables.size(); ++table_, row_ = 0) {
      const auto& [components, rows] = copy_.tables[table_];
      const RowRange range = room.take(rows, {row_, rows.count}, names_bytes(components), true);
      if (range.size() == 0) break;
      encode_table(components, rows, range, *response.add_tables());
      row_ = range.end;
      if (row_ < rows.count) break;
    }
    exhausted_ = table_ == copy_.tables.size();
    if (exhausted_) copy_ = {};
    return encode_response(response, "one row");
  }
  [[nodiscard]] bool exhausted() const override { return exhausted_; }
  [[nodiscard]] bool holds_copy() const override { return !exhausted_; }

 private:
  Stamp stamp_;
  QueryCopy copy_;
  std::size_t table_ = 0;
  std::size_t row_ = 0;
  bool exhausted_ = false;
};

}  // namespace orrery::server
