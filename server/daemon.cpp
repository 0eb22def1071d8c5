#include "daemon.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <orrery/host/cpu_count.hpp>

#include "agones/agones_agent.hpp"
#include "grpc/cluster_service.hpp"
#include "grpc/exchange_service.hpp"
#include "grpc/health_service.hpp"
#include "grpc/reflection_service.hpp"
#include "messaging/message_hub.hpp"
#include "node/crash_handler.hpp"
#include "players/player_hub.hpp"

namespace orrery::server {

Daemon::Daemon(Settings settings, const std::vector<LoadedPlugin>& plugins, Metrics& metrics)
    : settings_(std::move(settings)),
      encoders_(host::usable_cpus()),
      node_(settings_, std::make_unique<Game>(settings_, plugins), metrics,
            {.journal_thread = [this](auto task) { journal_.post(std::move(task)); },
             .background_thread = [this](auto task) { background_.post(std::move(task)); },
             .read_threads = [this](auto task) { encoders_.large_reads.post(std::move(task)); },
             .wake_streams = [this] { streams_.wake(); },
             .codec = wire_codec}),
      players_(std::make_unique<PlayerHub>(settings_, node_)),
      messages_(std::make_unique<MessageHub>(
          settings_, node_,
          [this](const std::string& address, Link::Listener listener) {
            return world_dialer_.value().dial(address, std::move(listener));
          })),
      streams_(encoders_, settings_.limits.stall_seconds, metrics.encode_time),
      dispatcher_(settings_, node_, intake_, output_, encoders_, streams_) {
  node_.serve_players(*players_);
  node_.serve_messages(*messages_);
  if (!settings_.worlds.name.empty()) world_dialer_.emplace(DialerOptions::for_worlds(settings_));
  output_.repeat(std::chrono::seconds(1), [this] {
    node_.change_feed().trim();
    streams_.on_second();
    game_logger::on_second();
    node_.inbox().push([this] { node_.on_second(); });
  });
  background_.post(watch_this_thread);
}

Daemon::~Daemon() {
  if (cluster_) cluster_->halt();
  node_.inbox().close();
  if (tick_thread_.valid()) tick_thread_.wait();
  const std::array executors{&intake_,
                             &background_,
                             &journal_,
                             &output_,
                             &encoders_.light,
                             &encoders_.bulk,
                             &encoders_.small_queries,
                             &encoders_.large_reads};
  for (Executor* executor : executors) executor->halt();
  for (Executor* executor : executors) executor->stop();
}

std::vector<Route> Daemon::routes() {
  std::vector<Route> routes = health_routes();
  for (const auto& [service, methods] : services_) {
    for (const Method& method : methods) {
      routes.push_back({service, method.name, method.name, method.type, [this] { return admit(); },
                        [this, &method](const CallPtr& call, std::string request) {
                          dispatcher_.dispatch(call, std::move(request), method.decoder);
                        }});
    }
  }
  std::ranges::move(cluster_routes([this] { return cluster_control_.load(); }),
                    std::back_inserter(routes));
  routes.push_back(exchange_route([this] { return admit(); },
                                  std::bind_front(&MessageHub::accept, messages_.get())));
  std::ranges::move(reflection_routes(routes), std::back_inserter(routes));
  return routes;
}

std::vector<Route> Daemon::health_routes() {
  const std::chrono::seconds stuck(settings_.limits.stuck_seconds);
  return server::health_routes(
      {.ready = [this] { return admit().ok() && (!cluster_ || cluster_->in_sync()); },
       .alive = [this, stuck] { return node_.loop().busy_for() < stuck; },
       .leads = [this] { return admit().ok() && (!cluster_ || cluster_->leads()); }},
      streams_);
}

std::shared_ptr<PlayerSocket::Receiver> Daemon::accept_player(
    const std::shared_ptr<PlayerSocket>& socket, Authenticate authenticate) {
  if (const Status status = admit(); !status.ok()) {
    socket->close(CloseCode::try_later, status.message);
  }
  return players_->accept(socket, std::move(authenticate));
}

void Daemon::set_players_url(std::string url) { messages_->set_players_url(std::move(url)); }

Status Daemon::admit() const {
  if (started_ && !stopping_) return {};
  Status status{Code::unavailable, stopping_ ? "the daemon is stopping" : "the daemon is starting"};
  if (settings_.cluster.url) status.leader = "";
  return status;
}

void Daemon::join_cluster(const Address& listening, Disk& disk, const Rejoin& rejoin,
                          std::function<void()> on_rejoin) {
  if (settings_.cluster.advertise.empty()) settings_.cluster.advertise = listening.text();
  cluster_ = std::make_unique<ClusterThread>(settings_, node_, disk, rejoin, std::move(on_rejoin));
  cluster_control_ = &cluster_->control();
}

std::optional<Rejoin> Daemon::rejoin() const {
  return cluster_ ? cluster_->rejoin() : std::nullopt;
}

void Daemon::start(std::unique_ptr<Disk> disk, std::function<void()> on_failure) {
  if (settings_.agones.http_port) {
    agones_ = std::make_unique<AgonesAgent>(
        settings_, node_,
        AgonesAgent::Services{[this] { return admit().ok(); },
                              std::bind_front(&Daemon::set_players_url, this), wire_codec});
  }
  tick_thread_ = std::async(std::launch::async, [this, disk = std::move(disk),
                                                 on_failure = std::move(on_failure)]() mutable {
    pthread_setname_np(pthread_self(), "orrery-tick");
    watch_this_thread();
    try {
      run(std::move(disk));
    } catch (...) {
      failed_ = true;
      on_failure();
      throw;
    }
  });
}

void Daemon::run(std::unique_ptr<Disk> disk) {
  if (cluster_) cluster_->await_directory();
  node_.open(std::move(disk));
  if (cluster_) cluster_->on_opened();
  node_.run_first_tick();
  if (Persistence* const persistence = node_.persistence()) {
    // This syncs the ticks that nobody waits for.
    journal_.repeat(std::chrono::milliseconds(250),
                    [persistence] { persistence->journal().flush(); });
  }
  started_ = true;
  streams_.wake();
  const StateMachine& state = node_.state();
  log::write(log::Level::info, "ready",
             {{"tick", std::to_string(state.stamp().tick)},
              {"entities", std::to_string(state.world().size())},
              {"workers", std::to_string(state.workers())},
              {"tick_rate", fmt::format("{}", settings_.tick_rate)},
              {"paused", node_.loop().paused() ? "true" : "false"}});
  node_.run();
}

Daemon::Stop Daemon::stop(std::chrono::seconds timeout) {
  if (cluster_) cluster_->leave();
  stopping_ = true;
  node_.inbox().close();
  const bool starting = !started_ && !failed_;
  const bool ended = tick_thread_.wait_for(starting ? std::chrono::seconds(0) : timeout) ==
                     std::future_status::ready;
  if (!starting) sync();
  streams_.wake();
  output_.drain();
  streams_.drain(std::chrono::seconds(1));
  if (!ended) return starting ? Stop::starting : Stop::stuck;
  tick_thread_.get();
  return Stop::stopped;
}

void Daemon::sync() {
  Persistence* const persistence = node_.persistence();
  if (persistence == nullptr) return;
  // A snapshot may wait for the flush.
  persistence->journal().flush();
  background_.drain();
}

void Daemon::close() {
  background_.drain();
  Persistence* const persistence = node_.persistence();
  const Status status = persistence == nullptr ? Status() : persistence->close();
  if (!status.ok()) throw std::runtime_error(status.message);
}

}  // namespace orrery::server
