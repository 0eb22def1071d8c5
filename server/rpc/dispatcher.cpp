#include "rpc/dispatcher.hpp"

namespace orrery::server {

struct Dispatcher::Pending {
  CallPtr call;
  Lease lease;
  std::string request;
  const Decoder& decoder;
  /// The one that `job` was decoded against.
  std::shared_ptr<const Catalog> catalog;
  Job job;
  bool refused = false;
};

Dispatcher::Dispatcher(const Settings& settings, const Simulation& simulation, Executor& intake,
                       Inbox& inbox, Executor& output, Metrics& metrics)
    : settings_(settings),
      simulation_(simulation),
      intake_(intake),
      inbox_(inbox),
      output_(output),
      requests_(metrics.inbox_bytes, settings.limits.inbox_bytes, "requests that wait to be served",
                "limits.inbox_bytes"),
      responses_(metrics.response_bytes, settings.limits.response_bytes,
                 "responses that wait to be sent", "limits.response_bytes") {}

void Dispatcher::dispatch(const CallPtr& call, std::string request, const Decoder& decoder) {
  Lease lease;
  try {
    lease = requests_.take(call_bytes + request.size());
  } catch (const Refusal&) {
    return call->finish(current_status());
  }
  auto pending =
      std::make_shared<Pending>(Pending{call, std::move(lease), std::move(request), decoder});
  intake_.post([this, pending = std::move(pending)]() mutable {
    if (pending->call->ended()) return;
    decode(*pending);
    inbox_.push([this, pending = std::move(pending)]() mutable {
      run(*pending);
      // The output thread frees it after the answer, so the lease bounds that queue too.
      output_.post([pending = std::move(pending)] {});
    });
  });
}

void Dispatcher::decode(Pending& pending) {
  pending.catalog = simulation_.catalog();
  try {
    const Decoding decoding{*pending.catalog, settings_.limits, !settings_.data_dir.empty()};
    pending.job = pending.decoder(pending.request, decoding);
    pending.refused = decoding.refused;
  } catch (const std::exception&) {
    // Not yet final: a call ahead of this one may be defining the type that it names.
    pending.job = [this, status = current_status()](const CallPtr& call) { fail(call, status); };
    pending.refused = true;
  }
}

void Dispatcher::run(Pending& pending) {
  if (pending.call->ended()) return;
  const std::shared_ptr<const Catalog> catalog = simulation_.catalog();
  const bool stale = pending.refused ? pending.catalog != catalog
                                     : pending.catalog->incarnation() != catalog->incarnation();
  if (stale) decode(pending);
  try {
    pending.job(pending.call);
  } catch (const std::exception&) {
    fail(pending.call, current_status());
  }
}

void Dispatcher::reply(const CallPtr& call, Room room, std::function<std::string()> encode) {
  output_.post([this, call, room, encode = std::move(encode)] {
    try {
      std::string response = encode();
      // Small ones always go, so that a daemon that is short of room can still be operated.
      const bool refusable = room == Room::required && response.size() > call_bytes;
      Lease lease =
          refusable ? responses_.take(response.size()) : responses_.overdraw(response.size());
      call->reply(std::move(response), std::move(lease));
    } catch (const std::exception&) {
      call->finish(current_status());
    }
  });
}

void Dispatcher::fail(const CallPtr& call, Status status) {
  output_.post([call, status = std::move(status)] { call->finish(status); });
}

}  // namespace orrery::server
