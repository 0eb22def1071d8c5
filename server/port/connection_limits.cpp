#include "port/connection_limits.hpp"

#include "players/close_code.hpp"

namespace orrery::server {
namespace {

constexpr std::uint64_t spare_connections = 1024;
constexpr std::uint64_t spare_connections_per_address = 32;
/// An address may replace all of its connections twice at once, and then once in this time.
constexpr double turnover_seconds = 8;

}  // namespace

std::unique_ptr<ConnectionLimits::Slot> ConnectionLimits::open() {
  const std::lock_guard lock(mutex_);
  forget_idle(Time::clock::now());
  if (total_.connections >= limits_.players + spare_connections) return nullptr;
  auto slot = std::make_unique<Slot>(*this);
  metrics_.player_connections = ++total_.connections;
  return slot;
}

void ConnectionLimits::forget_idle(Time now) {
  if (now < next_forgetting_) return;
  next_forgetting_ = now + std::chrono::seconds(5);
  std::erase_if(networks_, [now](const auto& entry) {
    return entry.second.connections == 0 && entry.second.new_connections.is_full(now);
  });
}

ConnectionLimits::Slot::~Slot() {
  remove_player();
  const std::lock_guard lock(limits_.mutex_);
  if (network_ != nullptr) --network_->connections;
  limits_.metrics_.player_connections = --limits_.total_.connections;
}

bool ConnectionLimits::Slot::assign(const ClientAddress& address) {
  const std::uint64_t most = limits_.limits_.players_per_address + spare_connections_per_address;
  const TokenBucket full(double(most) / turnover_seconds, 2 * double(most));
  const std::lock_guard lock(limits_.mutex_);
  Network& network =
      limits_.networks_.try_emplace(address.network(), Network{{}, full}).first->second;
  if (network.connections >= most || !network.new_connections.take(1, Time::clock::now())) {
    return false;
  }
  ++network.connections;
  network_ = &network;
  return true;
}

void ConnectionLimits::Slot::add_player() {
  const std::lock_guard lock(limits_.mutex_);
  if (network_ != nullptr && network_->players >= limits_.limits_.players_per_address) {
    throw CloseError(CloseCode::try_later, "too many players are connected from this address");
  }
  if (limits_.total_.players >= limits_.limits_.players) {
    throw CloseError(CloseCode::try_later, "the server is full");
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
