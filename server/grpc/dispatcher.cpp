#include "grpc/dispatcher.hpp"

namespace orrery::server {

struct Dispatcher::Pending {
  CallPtr call;
  Lease lease;
  std::string request;
  const Decoder& decoder;
  /// The catalog that `job` was decoded against.
  std::shared_ptr<const Catalog> catalog;
  Job job;
  bool has_errors = false;
  /// For the values in `job`, which defaults can make far larger than the request.
  Lease values_lease{};
};

Dispatcher::Dispatcher(const Settings& settings, Node& node, Executor& intake, Executor& output,
                       Encoders& encoders, StreamSet& streams)
    : settings_(settings),
      node_(node),
      intake_(intake),
      output_(output),
      encoders_(encoders),
      streams_(streams),
      requests_(node.metrics().inbox_bytes, settings.limits.inbox_bytes,
                "requests that wait to be served", "limits.inbox_bytes") {}

void Dispatcher::dispatch(const CallPtr& call, std::string request, const Decoder& decoder) {
  Lease lease;
  try {
    lease = requests_.take(call_bytes + request.size());
  } catch (const StatusError&) {
    return call->finish(current_status());
  }
  auto pending =
      std::make_shared<Pending>(Pending{call, std::move(lease), std::move(request), decoder});
  intake_.post([this, pending = std::move(pending)]() mutable {
    if (pending->call->ended()) return;
    decode(*pending);
    node_.inbox().push([this, pending = std::move(pending)]() mutable { run(std::move(pending)); });
  });
}

void Dispatcher::decode(Pending& pending) {
  pending.catalog = node_.state().catalog();
  try {
    const DecodeContext context{*pending.catalog, settings_.limits, !settings_.data_dir.empty(),
                                settings_.agones.http_port.has_value()};
    pending.job = pending.decoder(pending.request, context);
    pending.has_errors = context.deferred_error || context.isolated_error;
    pending.values_lease = nullptr;
    // A request that was refused holds no values.
    if (context.values.used() > call_bytes && !context.deferred_error) {
      pending.values_lease = requests_.take(context.values.used());
    }
  } catch (const std::exception&) {
    pending.job = [status = current_status()](Node&, const Responder& out) { out.fail(status); };
    pending.has_errors = true;
  }
}

void Dispatcher::run(std::shared_ptr<Pending> pending) {
  if (pending->call->begin()) run_job(pending);
  // The output thread frees the request after the reply, so the lease bounds that queue too.
  output_.post([pending = std::move(pending)] {});
}

void Dispatcher::run_job(const std::shared_ptr<Pending>& pending) {
  // A call ahead of this one may have defined a type that it lacked, or replaced all of the types.
  const std::shared_ptr<const Catalog> catalog = node_.state().catalog();
  const bool stale = pending->has_errors ? pending->catalog != catalog
                                         : pending->catalog->generation() != catalog->generation();
  if (stale) decode(*pending);
  const Responder responder(*this, pending);
  try {
    pending->job(node_, responder);
  } catch (const std::exception&) {
    responder.fail(current_status());
  }
}

Responder::Responder(Dispatcher& dispatcher, const std::shared_ptr<Dispatcher::Pending>& pending)
    : dispatcher_(dispatcher), pending_(pending), call_(pending->call) {}

std::function<void()> Responder::rerun() const {
  return [&dispatcher = dispatcher_, pending = pending_.lock()]() mutable {
    dispatcher.run(std::move(pending));
  };
}

void Responder::reply(std::function<std::string()> encode, Refusable refusable) const {
  reply_on(dispatcher_.output_, std::move(encode), refusable);
}

void Responder::reply_from_copy(std::size_t bytes, std::function<std::string()> encode) const {
  reply_on(bytes < Encoders::min_bulk_bytes ? dispatcher_.output_ : encoders().large_reads,
           std::move(encode), Refusable::yes);
}

void Responder::reply_on(Executor& executor, std::function<std::string()> encode,
                         Refusable refusable) const {
  Budget& budget = dispatcher_.node_.responses();
  executor.post([&budget, call = call_, refusable, encode = std::move(encode)] {
    try {
      std::string response = encode();
      // Small responses always go, so that a daemon that is short of memory can still be operated.
      const bool must_fit = refusable == Refusable::yes && response.size() > call_bytes;
      Lease lease = must_fit ? budget.take(response.size()) : budget.overdraw(response.size());
      call->reply(std::move(response), std::move(lease));
    } catch (const std::exception&) {
      call->finish(current_status());
    }
  });
}

void Responder::stream(std::shared_ptr<StreamSource> source) const {
  dispatcher_.streams_.open(call_, std::move(source));
}

void Responder::fail(Status status) const {
  dispatcher_.output_.post([call = call_, status = std::move(status)] { call->finish(status); });
}

}  // namespace orrery::server
