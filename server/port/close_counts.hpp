#pragma once

#include <map>

#include "base/metrics.hpp"
#include "players/close_code.hpp"

namespace orrery::server {

/// The series of `orrery_player_closes_total`. All exist from the start, so that a rate sees the
/// first close of each kind.
class CloseCounts {
 public:
  explicit CloseCounts(Metrics& metrics)
      : cut(metrics.player_closes.with({"cut"})),
        bad_request(metrics.player_closes.with({"bad_request"})),
        origin(metrics.player_closes.with({"origin"})),
        tls(metrics.player_closes.with({"tls"})),
        connection_limit(metrics.player_closes.with({"connection_limit"})) {
    for (const auto& [code, reason] : {std::pair{CloseCode::left, "left"},
                                       {CloseCode::stopping, "stopping"},
                                       {CloseCode::too_large, "too_large"},
                                       {CloseCode::internal, "internal"},
                                       {CloseCode::schema_changed, "schema_changed"},
                                       {CloseCode::try_later, "try_later"},
                                       {CloseCode::malformed, "malformed"},
                                       {CloseCode::unauthenticated, "unauthenticated"},
                                       {CloseCode::token_expired, "token_expired"},
                                       {CloseCode::refused, "refused"},
                                       {CloseCode::kicked, "kicked"},
                                       {CloseCode::replaced, "replaced"},
                                       {CloseCode::flood, "flood"},
                                       {CloseCode::too_slow, "too_slow"},
                                       {CloseCode::timed_out, "timed_out"},
                                       {CloseCode::not_leader, "not_leader"},
                                       {CloseCode::moved, "moved"}}) {
      by_code_[code] = &metrics.player_closes.with({reason});
    }
  }

  [[nodiscard]] Count& of(CloseCode code) const { return *by_code_.at(code); }

  /// A WebSocket that the client ended in any way but with CloseCode::left.
  Count& cut;
  // These end before there is a WebSocket.
  Count& bad_request;
  Count& origin;
  Count& tls;
  Count& connection_limit;

 private:
  std::map<CloseCode, Count*> by_code_;
};

}  // namespace orrery::server
