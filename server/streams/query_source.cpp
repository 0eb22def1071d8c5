#include "streams/query_source.hpp"

#include <orrery/v1/world.pb.h>

#include "wire/columns.hpp"
#include "wire/message.hpp"

namespace orrery::server {

std::optional<std::string> QuerySource::next() {
  v1::QueryResponse response;
  encode_stamp(stamp_, *response.mutable_stamp());
  response.set_matched(copy_.matched);

  MessageRoom room;
  for (; table_ < copy_.tables.size(); ++table_, row_ = 0) {
    const auto& [components, rows] = copy_.tables[table_];
    std::size_t heading_bytes = 0;
    for (const Type* component : components) heading_bytes += component->name().size() + 3;
    const RowRange range = room.take(rows, {row_, rows.count}, heading_bytes, true);
    if (range.size() == 0) break;

    v1::Table& table = *response.add_tables();
    for (const Type* component : components) table.add_components(component->name());
    encode_entities(range.of(rows.entities), *table.mutable_entities());
    encode_columns(rows, range, *table.mutable_columns());
    row_ = range.end;
    if (row_ < rows.count) break;
  }
  exhausted_ = table_ == copy_.tables.size();
  if (exhausted_) copy_ = {};
  return encode_response(response, "one row");
}

}  // namespace orrery::server
