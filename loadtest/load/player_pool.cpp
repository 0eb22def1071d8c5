#include "load/player_pool.hpp"

#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>
#include <system_error>

#include "client/process.hpp"

namespace orrery::load {

PlayerPool::PlayerPool() : epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  if (epoll_ < 0) throw std::system_error(errno, std::system_category(), "epoll_create1");
}

PlayerPool::~PlayerPool() { close(epoll_); }

void PlayerPool::connect(std::uint16_t port, std::uint32_t count) {
  // Players come in waves, so that no handshake waits long enough to time out.
  constexpr std::uint32_t wave = 100;
  // New accounts keep a run apart from the sessions of an earlier one on the same data directory.
  const std::string secret = "orrery-load guest " + std::to_string(std::random_device()()) + ' ';
  const auto has_copy = [](const PlayerClient& player) { return player.copy().tick() != 0; };
  for (std::uint32_t number = 1; number <= count; ++number) {
    PlayerClient& player = players_.emplace_back(port, secret + std::to_string(number), traffic_);
    epoll_event event{.events = EPOLLIN, .data = {.ptr = &player}};
    if (epoll_ctl(epoll_, EPOLL_CTL_ADD, player.descriptor(), &event) != 0) {
      throw std::system_error(errno, std::system_category(), "epoll_ctl");
    }
    if ((number % wave == 0 || number == count) && !receive_until(has_copy, call_timeout)) {
      throw std::runtime_error("a player among the first " + std::to_string(number) +
                               " got no frame");
    }
  }
}

void PlayerPool::receive() {
  std::array<epoll_event, 256> events;
  // The bound lets the caller go on even if messages come faster than they are read.
  for (std::size_t served = 0; served <= players_.size(); served += events.size()) {
    const int ready = epoll_wait(epoll_, events.data(), events.size(), 0);
    for (int i = 0; i < ready; ++i) static_cast<PlayerClient*>(events[i].data.ptr)->receive();
    if (ready < std::ssize(events)) return;
  }
}

bool PlayerPool::receive_until(const std::function<bool(const PlayerClient&)>& condition,
                               std::chrono::seconds timeout) {
  return client::wait_until(
      [&] {
        receive();
        return std::ranges::all_of(players_, condition);
      },
      timeout);
}

}  // namespace orrery::load
