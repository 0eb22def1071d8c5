#include "port/connection_limits.hpp"

#include <utility>

#include "players/close_code.hpp"

namespace orrery::server {
namespace {

/// A browser loads the page on this many connections, and keeps them beside its WebSocket.
constexpr std::uint64_t page_connections_per_player = 6;
constexpr std::uint64_t spare_connections = 1024;
constexpr std::uint64_t spare_connections_per_address = 32;

/// Lets an address replace so many connections twice at once, and then once in 8 seconds.
TokenBucket turnover_of(std::uint64_t connections) {
  return {double(connections) / 8, 2 * double(connections)};
}

std::uint64_t max_connections(const Limits& limits) {
  const std::uint64_t neighbours = std::min(limits.players, limits.players_per_address);
  return limits.players + std::max(spare_connections, page_connections_per_player * neighbours);
}

}  // namespace

std::unique_ptr<ConnectionLimits::Slot> ConnectionLimits::open() {
  const std::lock_guard lock(mutex_);
  forget_idle(Time::clock::now());
  if (total_.connections >= max_connections(limits_)) return nullptr;
  auto slot = std::make_unique<Slot>(*this);
  metrics_.player_connections = ++total_.connections;
  return slot;
}

void ConnectionLimits::forget_idle(Time now) {
  if (now < next_forgetting_) return;
  next_forgetting_ = now + std::chrono::seconds(5);
  std::erase_if(networks_, [now](const auto& entry) {
    const Network& network = entry.second;
    return network.connections == 0 && network.new_connections.is_full(now) &&
           network.new_players.is_full(now);
  });
}

ConnectionLimits::Slot::~Slot() {
  remove_player();
  unassign();
  const std::lock_guard lock(limits_.mutex_);
  limits_.metrics_.player_connections = --limits_.total_.connections;
}

bool ConnectionLimits::Slot::assign(const ClientAddress& address, double cost) {
  const std::uint64_t players = limits_.limits_.players_per_address;
  const std::uint64_t for_players = players + spare_connections_per_address;
  const std::uint64_t most = for_players + page_connections_per_player * players;
  const Network unused{{}, turnover_of(most), turnover_of(for_players)};
  const std::lock_guard lock(limits_.mutex_);
  Network& network = limits_.networks_.try_emplace(address.network(), unused).first->second;
  if (network.connections >= most || !network.new_connections.take(cost, Time::clock::now())) {
    return false;
  }
  ++network.connections;
  network_ = &network;
  return true;
}

void ConnectionLimits::Slot::unassign() {
  if (network_ == nullptr) return;
  const std::lock_guard lock(limits_.mutex_);
  --std::exchange(network_, nullptr)->connections;
}

void ConnectionLimits::Slot::add_player() {
  const std::lock_guard lock(limits_.mutex_);
  if (network_ != nullptr && network_->players >= limits_.limits_.players_per_address) {
    throw CloseError(CloseCode::try_later, "too many players are connected from this address");
  }
  if (limits_.total_.players >= limits_.limits_.players) {
    throw CloseError(CloseCode::try_later, "the server is full");
  }
  if (network_ != nullptr && !network_->new_players.take(1, Time::clock::now())) {
    throw CloseError(CloseCode::try_later, "this address connects too often");
  }
  ++limits_.total_.players;
  if (network_ != nullptr) ++network_->players;
  is_player_ = true;
}

void ConnectionLimits::Slot::remove_player() {
  if (!std::exchange(is_player_, false)) return;
  const std::lock_guard lock(limits_.mutex_);
  --limits_.total_.players;
  if (network_ != nullptr) --network_->players;
}

}  // namespace orrery::server
