#include "rpc/method_forms.hpp"
#include "streams/observe_source.hpp"
#include "streams/query_source.hpp"
#include "streams/watch_source.hpp"
#include "wire/reads.hpp"
#include "wire/schemas.hpp"
#include "wire/views.hpp"

namespace orrery::server {
namespace {

Dispatcher::Job prepare_describe(const Backend& backend, v1::DescribeRequest&, const Decoding&) {
  return [&backend](const CallPtr& call) {
    backend.dispatcher.reply(call, Dispatcher::Room::required,
                             [catalog = backend.simulation.catalog()] {
                               return encode_response(encode_catalog(*catalog), "the description");
                             });
  };
}

Dispatcher::Job prepare_get(const Backend& backend, v1::GetRequest& request,
                            const Decoding& decoding) {
  return [&backend, read = decode_get(request, decoding)](const CallPtr& call) {
    GetCopy copy = capture_get(backend.simulation.world(), read, backend.dispatcher.responses());
    reply_stamped<v1::GetResponse>(
        backend, call, [copy = std::move(copy)](v1::GetResponse& out) { encode_get(copy, out); });
  };
}

Dispatcher::Job prepare_query(const Backend& backend, v1::QueryRequest& request,
                              const Decoding& decoding) {
  return [&backend, read = decode_query(request, decoding)](const CallPtr& call) {
    const Simulation& simulation = backend.simulation;
    QueryCopy copy = capture_query(simulation.world(), read, backend.dispatcher.responses());
    backend.streams.open(call, std::make_shared<QuerySource>(simulation.stamp(), std::move(copy)));
  };
}

/// Has the recorder serve `interest` until the last copy of the result is gone, on any thread.
std::shared_ptr<const Interest> subscribe(const Backend& backend, const Interest& interest) {
  backend.simulation.recorder().add(interest);
  const auto held = std::make_shared<const Interest>(interest);
  return {held.get(),
          [held, &simulation = backend.simulation, &inbox = backend.inbox](const Interest*) {
            inbox.push([held, &simulation] { simulation.recorder().remove(*held); });
          }};
}

Dispatcher::Job prepare_observe(const Backend& backend, v1::ObserveRequest& request,
                                const Decoding& decoding) {
  const auto after =
      request.has_after() ? std::optional(decode_stamp(request.after())) : std::nullopt;
  return [&backend, interest = decode_interest(request, decoding), after,
          include_existing = request.include_existing()](const CallPtr& call) {
    const Stamp start = after.value_or(backend.simulation.stamp());
    backend.log.require_after(start);
    if (after) backend.simulation.recorder().require_recorded(interest, start.revision);
    std::optional<ExistingCopy> existing;
    if (include_existing) {
      existing =
          capture_existing(backend.simulation.world(), interest, backend.dispatcher.responses());
    }
    const auto source = std::make_shared<ObserveSource>(
        subscribe(backend, interest), std::move(existing), start, backend.log, backend.metrics);
    backend.steward.when_synced([&backend, call, source](const Status& status) {
      if (status.code != Code::ok) return backend.dispatcher.fail(call, status);
      backend.streams.open(call, source);
    });
  };
}

Dispatcher::Job prepare_watch(const Backend& backend, v1::WatchRequest& request,
                              const Decoding& decoding) {
  ViewChanges changes = decode_view_changes(request, decoding);
  const bool valid =
      std::ranges::all_of(changes.set, [](const auto& set) { return set.view != nullptr; });
  const auto kept = valid ? nullptr : std::make_shared<const v1::WatchRequest>(std::move(request));
  return [&backend, changes = std::move(changes), kept,
          known = &decoding.catalog](const CallPtr& call) mutable {
    // A call ahead of this one may have defined the type that a view names.
    const std::shared_ptr<const Catalog> catalog = backend.simulation.catalog();
    if (kept && catalog.get() != known) {
      changes = decode_view_changes(*kept, {*catalog, backend.settings.limits});
    }
    if (auto queue = backend.watchers.apply(call, changes)) {
      backend.streams.open(call, std::make_shared<WatchSource>(
                                     std::move(queue), backend.settings.limits, backend.metrics));
    }
  };
}

}  // namespace

std::vector<Method> world_methods(const Backend& backend) {
  return {
      unary("Describe", backend, prepare_describe),
      unary("Spawn", backend, &prepare_write<v1::SpawnRequest, v1::SpawnResponse>),
      unary("Despawn", backend, &prepare_write<v1::DespawnRequest, v1::DespawnResponse>),
      unary("Update", backend, &prepare_write<v1::UpdateRequest, v1::UpdateResponse>),
      unary("Get", backend, prepare_get),
      streaming("Query", backend, prepare_query),
      unary("Emit", backend, &prepare_write<v1::EmitRequest, v1::EmitResponse>),
      streaming("Observe", backend, prepare_observe),
      streaming("Watch", backend, prepare_watch, Form::conversation),
  };
}

}  // namespace orrery::server
