#include <fmt/core.h>

#include <algorithm>
#include <orrery/host/quote.hpp>
#include <orrery/host/world_names.hpp>

#include "base/text.hpp"
#include "grpc/handlers.hpp"
#include "node/message_host.hpp"
#include "orrery/v1/worlds.pb.h"

namespace orrery::server {
namespace {

using WorldInfo = MessageHost::WorldInfo;

// So many fit one response, with the longest addresses and errors.
constexpr std::size_t max_listed_worlds = 1000;
constexpr std::size_t max_world_text_bytes = 512;

/// Keeps the worlds that an operator must see first, in order of name.
void keep_most_urgent(std::vector<WorldInfo>& worlds) {
  if (worlds.size() > max_listed_worlds) {
    const auto urgency = [](const WorldInfo& world) {
      return std::tuple(world.mismatched, world.oldest_seconds, world.waiting,
                        !world.error.empty());
    };
    std::ranges::nth_element(worlds, worlds.begin() + max_listed_worlds, std::greater(), urgency);
    worlds.resize(max_listed_worlds);
    worlds.shrink_to_fit();
  }
  std::ranges::sort(worlds, {}, &WorldInfo::name);
}

void encode_other_world(const WorldInfo& world, v1::OtherWorld& out) {
  out.set_name(world.name);
  // The other world may have worded these two.
  out.set_address(valid_utf8(world.address.substr(0, max_world_text_bytes)));
  out.set_error(valid_utf8(world.error.substr(0, max_world_text_bytes)));
  out.set_sending(world.sending);
  out.set_receiving(world.receiving);
  out.set_waiting(world.waiting);
  out.set_waiting_bytes(world.waiting_bytes);
  out.set_oldest_seconds(world.oldest_seconds);
  out.set_mismatched(world.mismatched);
}

void list_worlds(Node& node, const Responder& out) {
  std::vector<WorldInfo> worlds = node.messages().worlds();
  const std::size_t known = worlds.size();
  keep_most_urgent(worlds);
  std::size_t bytes = worlds.capacity() * sizeof(WorldInfo);
  for (const WorldInfo& world : worlds) bytes += world.address.size() + world.error.size();
  const StateMachine& state = node.state();
  reply_stamped<v1::ListWorldsResponse>(
      out, state.stamp(),
      [lease = node.responses().take(bytes), worlds = std::move(worlds), known,
       name = std::string(state.world().name()),
       suspension = std::string(state.messaging().suspension())](auto& response) {
        response.set_name(name);
        response.set_suspended(suspension);
        for (const WorldInfo& world : worlds) encode_other_world(world, *response.add_worlds());
        response.set_omitted(known - worlds.size());
      });
}

Dispatcher::Job resolve_world_job(v1::ResolveWorldRequest& request,
                                  const DecodeContext& /*context*/) {
  using enum MessageHost::Decision;
  if (!request.claim() && !request.has_forget() && !request.has_abandon()) {
    throw StatusError(Code::invalid_argument, "set one of claim, forget and abandon");
  }
  const auto decision = request.claim() ? claim : request.has_forget() ? forget : abandon;
  const std::string world = request.has_forget() ? request.forget() : request.abandon();
  if (decision != claim && !host::is_world_name(world)) {
    throw StatusError(Code::invalid_argument,
                      fmt::format("{} is not a world's name", host::quote(world)));
  }
  return [decision, world](Node& node, const Responder& out) {
    node.resolve_world(
        decision, world, [out](const Status& status, const Stamp& stamp, std::uint64_t messages) {
          if (!status.ok()) return out.fail(status);
          reply_stamped<v1::ResolveWorldResponse>(
              out, stamp, [messages](auto& response) { response.set_messages(messages); },
              Responder::Refusable::no);
        });
  };
}

}  // namespace

std::vector<Method> messaging_methods() {
  return {
      method("ListWorlds", no_fields<v1::ListWorldsRequest, list_worlds>),
      method("ResolveWorld", resolve_world_job),
  };
}

}  // namespace orrery::server
