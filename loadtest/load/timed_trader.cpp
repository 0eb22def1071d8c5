#include "load/timed_trader.hpp"

#include "load/query_tables.hpp"

namespace orrery::load {
namespace {

constexpr const char* timed_tag = "Timed";

/// An earlier run may have tagged another trader.
void remove_timed_tags(const client::Client& client) {
  v1::QueryRequest query;
  query.mutable_selector()->add_all_of(timed_tag);
  v1::UpdateRequest update;
  update.add_remove(timed_tag);
  for (const v1::Table& table : query_tables(client, query)) {
    update.mutable_entities()->MergeFrom(table.entities());
  }
  if (update.entities_size() != 0) client.call(update);
}

}  // namespace

TimedTrader::TimedTrader(const std::array<Target, 2>& targets,
                         const std::array<TradersWorld, 2>& worlds, std::size_t home,
                         const TradersWorld::Trader& trader)
    : worlds_(worlds), name_(trader.name), world_(home) {
  v1::DefineTypeRequest define;
  define.mutable_schema()->set_name(timed_tag);
  define.mutable_schema()->set_kind(v1::KIND_COMPONENT);
  v1::ObserveRequest observe;
  observe.add_on_add(timed_tag);
  for (std::size_t world = 0; world < worlds.size(); ++world) {
    worlds[world].client().call(define);
    remove_timed_tags(worlds[world].client());
    readers_.emplace_back(
        stream_clients_.emplace_back(targets[world].client_for_streams()).call(observe),
        [this, world](const v1::ObserveResponse& response) { record(world, response); });
  }
  v1::UpdateRequest tag;
  tag.add_entities(trader.entity);
  (*tag.mutable_set())[timed_tag].Clear();
  worlds[home].client().call(tag);
  await_sighting();
}

Milliseconds TimedTrader::travel() {
  const std::size_t destination = 1 - world_;
  const Clock::time_point start = Clock::now();
  // A trader that is refused appears again where it was.
  while (Clock::now() - start < call_timeout) {
    worlds_[world_].send({name_}, worlds_[destination].name(), 0);
    const Sighting sighting = await_sighting();
    world_ = sighting.world;
    if (world_ == destination) return sighting.time - start;
  }
  throw std::runtime_error(worlds_[destination].name() + " keeps refusing the trader " + name_);
}

void TimedTrader::record(std::size_t world, const v1::ObserveResponse& response) {
  if (response.notifications_size() == 0) return;
  const std::scoped_lock lock(mutex_);
  unread_ = Sighting{world, Clock::now()};
  sighted_.notify_one();
}

TimedTrader::Sighting TimedTrader::await_sighting() {
  std::unique_lock lock(mutex_);
  if (sighted_.wait_for(lock, call_timeout, [this] { return unread_.has_value(); })) {
    return std::exchange(unread_, std::nullopt).value_or(Sighting{});
  }
  for (const auto& reader : readers_) reader.check();
  throw std::runtime_error("the trader " + name_ + " has appeared in neither world");
}

}  // namespace orrery::load
