#include "port/player_port.hpp"

#include <unistd.h>

#include <orrery/host/cpu_count.hpp>

#include "port/http_session.hpp"

namespace orrery::server {

struct PlayerPort::State {
  State(const Settings& settings, const PlayerAccess& player_access, Metrics& metrics)
      : access(player_access),
        context{.limits = settings.limits,
                .behind_proxy = settings.players.behind_proxy,
                .origins = OriginPolicy(settings.players),
                .page = settings.players.page_dir.empty()
                            ? nullptr
                            : std::make_unique<PageFolder>(settings.players.page_dir),
                .metrics = metrics,
                .closes = CloseCounts(metrics)},
        limits(settings.limits, metrics) {}

  /// Is called on the listener's thread, so a connection that is past a limit costs no player time.
  void adopt(int socket) {
    const std::optional<ClientAddress> peer = ClientAddress::of_peer(socket);
    std::unique_ptr<ConnectionLimits::Slot> slot = peer ? limits.open() : nullptr;
    if (!slot || (!context.behind_proxy && !peer->is_loopback() && !slot->assign(*peer))) {
      if (peer) ++context.closes.connection_limit;
      close(socket);
      return;
    }
    PortThread& thread = *threads[adopted++ % threads.size()];
    thread.inbox()->post([this, &thread, socket, peer = *peer, slot = std::move(slot)]() mutable {
      Connection::Socket stream(thread.context());
      // Asio uses the family only to open a socket, so this serves for IPv4 too.
      if (boost::system::error_code error;
          stream.assign(boost::asio::ip::tcp::v6(), socket, error)) {
        close(socket);
        return;
      }
      serve_http(std::make_shared<Connection>(context, thread, std::move(stream),
                                              access.tls().get(), std::move(slot)),
                 peer);
    });
  }

  const PlayerAccess& access;
  PortContext context;
  ConnectionLimits limits;
  std::vector<std::unique_ptr<PortThread>> threads;
  std::size_t adopted = 0;
};

PlayerPort::PlayerPort(const Settings& settings, const PlayerAccess& access, Metrics& metrics)
    : listener_(settings.players.listen.value(), Port::players, metrics),
      state_(std::make_unique<State>(settings, access, metrics)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): as in ~PortThread.
PlayerPort::~PlayerPort() { stop(Time::clock::now()); }

void PlayerPort::start(AcceptPlayer accept) {
  state_->context.accept = std::move(accept);
  const std::size_t cpus = host::usable_cpus();
  while (state_->threads.size() < cpus) state_->threads.push_back(std::make_unique<PortThread>());
  listener_.start([this](int socket) { state_->adopt(socket); });
}

void PlayerPort::stop(Time deadline) {
  listener_.stop();
  for (const auto& thread : state_->threads) thread->stop(deadline);
  state_->threads.clear();
}

}  // namespace orrery::server
