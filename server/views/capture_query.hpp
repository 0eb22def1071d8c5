#pragma once

#include <deque>
#include <optional>

#include "views/read_context.hpp"

namespace orrery::server {

/// A query's tables, each of which is made only when its turn comes.
struct QueryAnswer {
  struct Piece {
    std::function<QueryCopy::Table()> make;
    bool of_relation = false;
    /// Whether the next piece has more rows of the same table.
    bool continues = false;
  };

  std::uint64_t matched = 0;
  std::deque<Piece> pieces;
};

/// Returns nullopt if the read has to wait.
std::optional<Deferred<QueryAnswer>> capture_query(const ReadContext& context,
                                                   const std::shared_ptr<const QueryRead>& read);

}  // namespace orrery::server
