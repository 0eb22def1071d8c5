#pragma once

#include <fmt/core.h>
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
    if (all_sent_) throw StatusError(Code::resource_exhausted, omission_);
    v1::QueryResponse response;
    encode_stamp(stamp_, *response.mutable_stamp());
    response.set_matched(copy_.matched);

    MessageBudget room;
    const std::size_t of_entities = copy_.tables.size();
    const std::size_t tables = of_entities + copy_.relations.size();
    for (; table_ < tables; ++table_, row_ = 0) {
      const bool is_relation = table_ >= of_entities;
      const auto& [components, rows] =
          is_relation ? copy_.relations[table_ - of_entities] : copy_.tables[table_];
      const RowRange range = room.take(rows, {row_, rows.count}, names_bytes(components), true);
      if (range.size() == 0) break;
      v1::Table& table = is_relation ? *response.add_relations() : *response.add_tables();
      encode_omitted(rows, encode_table(components, rows, range, table), *table.mutable_omitted());
      if (omission_.empty() && !table.omitted().empty()) omission_ = describe_omission(table);
      row_ = range.end;
      if (row_ < rows.count) break;
    }
    all_sent_ = table_ == tables;
    if (all_sent_) copy_ = {};
    return encode_response(response, "one row");
  }
  [[nodiscard]] bool exhausted() const override { return all_sent_ && omission_.empty(); }
  [[nodiscard]] bool holds_copy() const override { return !all_sent_; }

 private:
  static std::string describe_omission(const v1::Table& table) {
    return fmt::format(
        "every row was sent, but entity {} without {}, because a row holds at most {} bytes; ask "
        "for fewer fields",
        table.entities(0), table.omitted(0), max_response_bytes);
  }

  Stamp stamp_;
  QueryCopy copy_;
  std::size_t table_ = 0;
  std::size_t row_ = 0;
  bool all_sent_ = false;
  /// The error that ends the call, if some row was not sent whole.
  std::string omission_;
};

}  // namespace orrery::server
