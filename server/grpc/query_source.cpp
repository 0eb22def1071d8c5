#include "grpc/query_source.hpp"

#include <orrery/v1/world.pb.h>

#include "grpc/column_codec.hpp"
#include "grpc/message_codec.hpp"

namespace orrery::server {

std::optional<std::string> QuerySource::next() {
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

}  // namespace orrery::server
