#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include "client/client.hpp"

namespace orrery::load {

/// Runs a Query to its end, and returns the tables of all its responses.
inline std::vector<v1::Table> query_tables(const client::Client& client,
                                           const v1::QueryRequest& request) {
  std::vector<v1::Table> tables;
  const auto stream = client.call(request);
  while (auto response = stream->next()) {
    std::ranges::move(*response->mutable_tables(), std::back_inserter(tables));
  }
  return tables;
}

}  // namespace orrery::load
