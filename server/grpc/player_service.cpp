#include <fmt/core.h>

#include <algorithm>

#include "grpc/handlers.hpp"
#include "node/player_host.hpp"
#include "orrery/v1/players.pb.h"

namespace orrery::server {
namespace {

void encode_session(const PlayerHost::SessionInfo& session, v1::Session& out) {
  out.set_account(session.account);
  out.set_entity(session.entity.id());
  out.set_connected(!session.address.empty());
  out.set_address(session.address);
  out.set_seconds(session.seconds);
  out.set_sequence(session.sequence);
}

Dispatcher::Job list_sessions_job(v1::ListSessionsRequest& request,
                                  const DecodeContext& /*context*/) {
  // So many fit one response, with the longest accounts and addresses.
  constexpr std::uint32_t max_sessions = 10'000;
  if (request.limit() > max_sessions) {
    throw StatusError(Code::invalid_argument,
                      fmt::format("limit is {}, and may be at most {}; get the rest with `after`",
                                  request.limit(), max_sessions));
  }
  const std::size_t limit = request.limit() == 0 ? max_sessions : request.limit();
  return [after = request.after(), limit](Node& node, const Responder& out) {
    std::vector<PlayerHost::SessionInfo> sessions = node.players().sessions();
    std::erase_if(sessions, [&](const auto& session) { return session.account <= after; });
    const std::size_t matched = sessions.size();
    sessions.resize(std::min(matched, limit));
    std::size_t bytes = sessions.capacity() * sizeof(PlayerHost::SessionInfo);
    for (const auto& session : sessions) bytes += session.account.size() + session.address.size();
    reply_stamped<v1::ListSessionsResponse>(
        out, node.state().stamp(),
        [lease = node.responses().take(bytes), sessions = std::move(sessions),
         matched](auto& response) {
          for (const auto& session : sessions) encode_session(session, *response.add_sessions());
          response.set_matched(matched);
        });
  };
}

Dispatcher::Job kick_player_job(v1::KickPlayerRequest& request, const DecodeContext& /*context*/) {
  // RFC 6455 gives a close frame 125 bytes, of which the code takes 2.
  constexpr std::size_t max_reason_bytes = 123;
  if (request.account().empty()) throw StatusError(Code::invalid_argument, "name an account");
  if (request.reason().size() > max_reason_bytes) {
    throw StatusError(Code::invalid_argument,
                      fmt::format("the reason has {} bytes, and a player can be sent at most {}",
                                  request.reason().size(), max_reason_bytes));
  }
  const std::string reason =
      request.reason().empty() ? "an operator has ended the session" : request.reason();
  return [account = request.account(), reason](Node& node, const Responder& out) {
    node.kick_player(account, reason, stamp_reply<v1::KickPlayerResponse>(out));
  };
}

void get_player_schema(Node& node, const Responder& out) {
  out.reply([json = node.players().schema()] {
    v1::GetPlayerSchemaResponse response;
    response.set_json(json);
    return encode_response(response, "the players' schema");
  });
}

}  // namespace

std::vector<Method> player_methods() {
  return {
      method("ListSessions", list_sessions_job),
      method("KickPlayer", kick_player_job),
      method("GetPlayerSchema", no_fields<v1::GetPlayerSchemaRequest, get_player_schema>),
  };
}

}  // namespace orrery::server
