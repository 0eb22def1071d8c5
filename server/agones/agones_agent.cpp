#include "agones/agones_agent.hpp"

#include <algorithm>

#include "agones/match_host.hpp"
#include "agones/sidecar.hpp"
#include "base/agones_settings.hpp"
#include "base/cluster_settings.hpp"
#include "base/executor.hpp"
#include "base/log.hpp"

namespace orrery::server {
namespace {

/// The sidecar answers from its cache. Polling it needs no second connection, and has no stream to
/// lose and resume.
constexpr std::chrono::milliseconds poll_interval{100};
/// Agones takes no shorter period of health than a second.
constexpr std::chrono::milliseconds health_interval{500};
/// Each change of a counter is a write to the cluster's API server.
constexpr std::chrono::seconds counter_interval{1};

/// Logs a failure when it begins or changes, and not each time that it repeats.
void log_if_new(std::string& known, const std::string& failure, std::string_view message) {
  if (std::exchange(known, failure) == failure || failure.empty()) return;
  log::write(log::Level::warn, message, {{"cause", failure}});
}

}  // namespace

class AgonesAgent::State {
 public:
  State(const Settings& settings, Node& node, Services services)
      : settings_(settings),
        node_(node),
        services_(std::move(services)),
        match_(node, services_.codec),
        sidecar_(settings.agones.http_port.value()) {
    if (is_players_url_pattern(settings.players.advertise)) services_.set_players_url("");
    thread_.repeat(poll_interval, [this] { poll(); });
  }
  ~State() { sidecar_.cancel(); }

 private:
  /// A call that fails is still due at the next poll, and holds up no other.
  void poll() {
    std::string failure;
    const auto attempt = [&](void (State::*step)()) {
      try {
        (this->*step)();
      } catch (const std::runtime_error& error) {
        if (failure.empty()) failure = error.what();
      }
    };
    attempt(&State::read_game_server);
    visit_tick_thread();
    attempt(&State::report_health);
    attempt(&State::report_ready);
    attempt(&State::report_players);
    attempt(&State::report_shutdown);
    if (sidecar_.cancelled()) return;
    if (failure.empty() && !sidecar_failure_.empty()) {
      log::write(log::Level::info, "the sidecar of Agones answers");
    }
    log_if_new(sidecar_failure_, failure, "a call to the sidecar of Agones failed");
    node_.metrics().agones_failed = !failure.empty();
  }

  void read_game_server() {
    server_ = nullptr;
    // A sidecar that has restarted has lost the Ready that it had not yet passed on.
    const bool was_sent = std::exchange(ready_sent_, false);
    server_ = std::make_shared<const GameServer>(sidecar_.game_server());
    ready_sent_ = was_sent;
  }

  /// Only one visit waits at a time, so they do not pile up behind a stuck tick.
  void visit_tick_thread() {
    if (!services_.serving() || visiting_.exchange(true)) return;
    node_.inbox().push([this, server = server_] {
      visit(server.get());
      visiting_ = false;
    });
  }

  void report_health() {
    if (Time::clock::now() < next_health_) return;
    // A start-up, a recovery and a last snapshot may take any time, and must not be cut short.
    if (services_.serving() && healthy_visits_ == visits_reported_) return;
    const std::uint64_t visits = healthy_visits_;
    sidecar_.health();
    visits_reported_ = visits;
    next_health_ = Time::clock::now() + health_interval;
  }

  void report_ready() {
    if (ready_sent_ || !server_ || !server_->is_starting()) return;
    if (!services_.serving() || !fit_for_players_) return;
    sidecar_.ready();
    ready_sent_ = true;
    log::write(log::Level::info, "told Agones that the server is ready", {{"name", server_->name}});
  }

  void report_players() {
    const std::string& name = settings_.agones.players_counter;
    if (name.empty() || !server_ || healthy_visits_ == 0) return;
    const auto found = server_->counters.find(name);
    if (found == server_->counters.end()) {
      if (std::exchange(warned_of_counter_, true)) return;
      return log::write(log::Level::warn,
                        "the GameServer has no such counter; add it, or give --agones-counter off",
                        {{"counter", name}});
    }
    // Agones refuses a count above the capacity. Its own count may lag behind the last one sent,
    // and an allocation can change it.
    const std::int64_t count = std::min(sessions_.load(), found->second.capacity);
    if (count == found->second.count && count == count_sent_.value_or(count)) return;
    if (Time::clock::now() < next_count_) return;
    sidecar_.set_counter(name, count);
    count_sent_ = count;
    next_count_ = Time::clock::now() + counter_interval;
  }

  void report_shutdown() {
    if (!match_.is_over()) return;
    // The sidecar only queues the call, so it is repeated until the pod is ended.
    if (next_shutdown_ && Time::clock::now() < *next_shutdown_) return;
    sidecar_.shutdown();
    if (!next_shutdown_) log::write(log::Level::info, "told Agones to shut the server down");
    next_shutdown_ = Time::clock::now() + std::chrono::seconds(5);
  }

  /// Runs on the tick thread. `server` is null if the sidecar did not answer.
  void visit(const GameServer* server) {
    const std::optional<Node::DirectoryStatus> directory = node_.directory_status();
    std::string failure = node_.crash();
    if (directory && !directory->journal_failure.empty()) failure = directory->journal_failure;
    log_if_new(world_failure_, failure, "Agones is sent no health, since the world cannot tick");
    if (failure.empty() && server != nullptr) update_world(*server);
    sessions_ = std::ranges::count(node_.state().players().all(), PlayerSession::Phase::playing,
                                   [](const auto& entry) { return entry.second.phase; });
    fit_for_players_ = failure.empty() && server != nullptr && !match_.has_ended();
    if (failure.empty()) ++healthy_visits_;
  }

  void update_world(const GameServer& server) {
    std::string failure;
    try {
      advertise(server);
      match_.advance(server);
    } catch (const std::exception& error) {
      failure = error.what();
    }
    log_if_new(update_failure_, failure, "cannot apply the GameServer to the world");
  }

  void advertise(const GameServer& server) {
    const std::string& pattern = settings_.players.advertise;
    if (!is_players_url_pattern(pattern) || server.address.empty() || server.port == 0) return;
    const std::string url = fill_players_url(pattern, server.name, server.address, server.port);
    if (std::exchange(players_url_, url) == url) return;
    services_.set_players_url(parse_players_url(url));
    log::write(log::Level::info, "advertising", {{"players_url", url}});
  }

  const Settings& settings_;
  Node& node_;
  const Services services_;

  // The tick thread's own.
  MatchHost match_;
  std::string players_url_;
  std::string world_failure_;
  std::string update_failure_;

  // What the tick thread leaves for the agent's.
  std::atomic<bool> visiting_ = false;
  std::atomic<std::uint64_t> healthy_visits_ = 0;
  std::atomic<bool> fit_for_players_ = false;
  std::atomic<std::int64_t> sessions_ = 0;

  // The agent's thread's own.
  Sidecar sidecar_;
  /// Null unless the latest poll has read it.
  std::shared_ptr<const GameServer> server_;
  std::string sidecar_failure_;
  std::uint64_t visits_reported_ = 0;
  bool ready_sent_ = false;
  bool warned_of_counter_ = false;
  std::optional<std::int64_t> count_sent_;
  Time next_health_;
  Time next_count_;
  std::optional<Time> next_shutdown_;
  Executor thread_{"orrery-agones"};
};

AgonesAgent::AgonesAgent(const Settings& settings, Node& node, Services services)
    : state_(std::make_unique<State>(settings, node, std::move(services))) {}

AgonesAgent::~AgonesAgent() = default;

}  // namespace orrery::server
