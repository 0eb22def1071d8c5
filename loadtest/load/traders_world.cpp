#include "load/traders_world.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "load/query_tables.hpp"

namespace orrery::load {
namespace {

/// A Struct holds a 64-bit integer as text where a double could not hold it.
std::int64_t integer_of(const google::protobuf::Value& value) {
  return value.has_string_value() ? std::stoll(value.string_value())
                                  : static_cast<std::int64_t>(value.number_value());
}

std::int64_t gold_in_purses(const client::Client& client) {
  v1::QueryRequest request;
  request.mutable_selector()->add_all_of("Purse");
  request.add_fields("Purse.gold");
  std::int64_t gold = 0;
  for (const v1::Table& table : query_tables(client, request)) {
    gold = std::accumulate(table.columns(0).ints().begin(), table.columns(0).ints().end(), gold);
  }
  return gold;
}

/// Returns the trader that carries each chest.
std::map<std::uint64_t, std::uint64_t> carriers_of_chests(const client::Client& client) {
  v1::QueryRequest request;
  request.mutable_selector()->add_all_of("Purse");
  request.add_relations("CarriedBy");
  std::map<std::uint64_t, std::uint64_t> carriers;
  const auto stream = client.call(request);
  while (const auto response = stream->next()) {
    for (const v1::Table& table : response->relations()) {
      for (int row = 0; row < table.entities_size(); ++row) {
        carriers[table.entities(row)] = table.targets(row);
      }
    }
  }
  return carriers;
}

}  // namespace

TradersWorld::TradersWorld(const Target& target)
    : client_(target.client_for_calls()), name_(client_.call(v1::ListWorldsRequest()).name()) {
  const v1::GetStatusResponse status = client_.call(v1::GetStatusRequest());
  const auto is_traders = [](const v1::PluginInfo& plugin) { return plugin.name() == "traders"; };
  if (name_.empty() || std::ranges::none_of(status.plugins(), is_traders)) {
    throw std::runtime_error(target.endpoint.target + " needs --plugin traders and a --world-name");
  }
}

std::vector<TradersWorld::Trader> TradersWorld::traders() const {
  v1::QueryRequest request;
  for (const char* component : {"Name", "Trader"})
    request.mutable_selector()->add_all_of(component);
  for (const char* field : {"Name.text", "Trader.chest", "Trader.journeys"})
    request.add_fields(field);
  std::vector<Trader> traders;
  for (const v1::Table& table : query_tables(client_, request)) {
    for (int row = 0; row < table.entities_size(); ++row) {
      traders.push_back({table.entities(row), table.columns(0).strings(row),
                         table.columns(1).entities(row), table.columns(2).uints(row)});
    }
  }
  return traders;
}

TradersWorld::Totals TradersWorld::totals() const {
  v1::GetRequest request;
  request.add_resources("Ledger");
  const v1::GetResponse response = client_.call(request);
  const auto& ledger = response.resources().at("Ledger").fields();
  return {integer_of(ledger.at("unclaimed_gold")), integer_of(ledger.at("arrivals")),
          integer_of(ledger.at("completed_journeys")), integer_of(ledger.at("refused_journeys"))};
}

void TradersWorld::add_to(Census& census) const {
  const Totals ledger = totals();
  census.gold += gold_in_purses(client_) + ledger.unclaimed_gold;
  census.arrivals += ledger.arrivals;
  census.completed += ledger.completed;

  const std::vector<Trader> present = traders();
  auto carriers = carriers_of_chests(client_);
  for (const Trader& trader : present) {
    census.names.insert(trader.name);
    census.journeys += static_cast<std::int64_t>(trader.journeys);
    if (carriers[trader.chest] != trader.entity) ++census.broken;
  }
  census.broken +=
      std::abs(static_cast<std::int64_t>(count_timers("DrawWages")) - std::ssize(present));
}

void TradersWorld::send(const std::vector<std::string>& traders, const std::string& world,
                        std::uint32_t returns) const {
  if (traders.empty()) return;
  v1::EmitRequest request;
  v1::InputBatch& batch = *request.add_batches();
  batch.set_type("Travel");
  for (const char* field : {"Travel.trader", "Travel.world", "Travel.returns"}) {
    batch.add_columns()->set_field(field);
  }
  for (const std::string& trader : traders) {
    batch.mutable_columns(0)->add_strings(trader);
    batch.mutable_columns(1)->add_strings(world);
    batch.mutable_columns(2)->add_uints(returns);
  }
  const v1::EmitResponse response = client_.call(request);
  if (response.batches(0).verdicts_size() == 0) return;
  throw std::runtime_error("the world " + name_ + " refused to send a trader: " +
                           response.batches(0).verdicts(0).reason());
}

void TradersWorld::set_resting(bool resting) const {
  v1::UpdateRequest request;
  (*(*request.mutable_resources())["Ledger"].mutable_fields())["resting"].set_bool_value(resting);
  client_.call(request);
}

std::string TradersWorld::why_unsettled(const std::string& world) const {
  const v1::ListWorldsResponse response = client_.call(v1::ListWorldsRequest());
  const auto other = std::ranges::find(response.worlds(), world, &v1::OtherWorld::name);
  if (!response.suspended().empty()) return name_ + " is suspended: " + response.suspended();
  if (other == response.worlds().end()) return name_ + " does not name " + world + " in --worlds";
  if (!other->sending()) return name_ + " cannot reach " + world + ": " + other->error();
  // A verdict becomes an answer, and a refusal then a departure, so they are read in that order.
  if (other->waiting() != 0 || count_timers("AnswerToArrive") != 0 || count_timers("Depart") != 0) {
    return "traders are still on their way from " + name_;
  }
  return "";
}

std::uint64_t TradersWorld::count_timers(const std::string& type) const {
  v1::ListTimersRequest request;
  request.set_type(type);
  request.set_limit(1);
  return client_.call(request).matched();
}

}  // namespace orrery::load
