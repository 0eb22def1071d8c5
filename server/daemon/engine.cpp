#include "daemon/engine.hpp"

#include <pthread.h>

#include "rpc/health.hpp"
#include "simulation/assemble.hpp"

namespace orrery::server {

Engine::Engine(Settings settings, std::vector<LoadedPlugin> plugins, Metrics& metrics)
    : settings_(std::move(settings)),
      plugins_(std::move(plugins)),
      log_(settings_.limits, Time::clock::now, metrics),
      simulation_(assemble_app(settings_, plugins_), settings_, log_, metrics,
                  [this] { streams_.wake(); }),
      streams_(output_, settings_.limits.history_seconds),
      loop_(settings_.tick_rate, Time::clock::now, inbox_, metrics, [this] { tick(); }),
      dispatcher_(settings_.limits, simulation_, intake_, inbox_, output_, metrics),
      watchers_(settings_, simulation_, loop_, inbox_, dispatcher_.responses(), metrics,
                [this] { streams_.wake(); }),
      backend_{settings_,   plugins_, metrics, dispatcher_, inbox_,   loop_,
               simulation_, log_,     ticks_,  streams_,    watchers_},
      services_{{"orrery.v1.WorldService", world_methods(backend_)},
                {"orrery.v1.ControlService", control_methods(backend_)}} {
  output_.repeat(std::chrono::seconds(1), [this] {
    log_.trim();
    streams_.on_second();
    inbox_.push([this] { simulation_.recorder().expire(); });
  });
}

Engine::~Engine() {
  inbox_.close();
  if (tick_thread_.valid()) tick_thread_.wait();
  intake_.stop();
  output_.stop();
}

std::vector<Route> Engine::routes() {
  std::vector<Route> routes = health_routes();
  for (const auto& [service, methods] : services_) {
    for (const Method& method : methods) {
      routes.push_back({service, method.name, method.name, method.form,
                        [this, &method] { return admit(method); },
                        [this, &method](const CallPtr& call, std::string request) {
                          dispatcher_.dispatch(call, std::move(request), method.decoder);
                        }});
    }
  }
  return routes;
}

std::vector<Route> Engine::health_routes() {
  const std::chrono::seconds stuck(settings_.limits.stuck_seconds);
  return server::health_routes({.ready = [this] { return started_ && !stopping_; },
                                .alive = [this, stuck] { return loop_.busy_for() < stuck; }},
                               streams_);
}

Status Engine::admit(const Method& method) const {
  if (stopping_) return {Code::unavailable, "the daemon is stopping"};
  if (!started_) return {Code::unavailable, "the daemon is starting"};
  if (method.decoder) return {};
  return {Code::unimplemented, "this release does not implement " + method.name};
}

void Engine::start(std::function<void()> on_failure) {
  tick_thread_ = std::async(std::launch::async, [this, on_failure = std::move(on_failure)] {
    pthread_setname_np(pthread_self(), "orrery-tick");
    try {
      run();
    } catch (...) {
      failed_ = true;
      on_failure();
      throw;
    }
  });
}

void Engine::run() {
  simulation_.start();
  if (!settings_.paused) loop_.resume();
  started_ = true;
  streams_.wake();
  log::write(log::Level::info, "ready",
             {{"entities", std::to_string(simulation_.world().size())},
              {"workers", std::to_string(simulation_.workers())},
              {"tick_rate", fmt::format("{}", settings_.tick_rate)},
              {"paused", settings_.paused ? "true" : "false"}});
  loop_.run();
}

void Engine::tick() {
  const Time start = Time::clock::now();
  const TickReport& report = simulation_.tick();
  watchers_.on_tick();
  if (!ticks_.watched()) return;
  ticks_.publish(report, Time::clock::now() - start, simulation_.world().size());
  streams_.wake();
}

Engine::Stop Engine::stop(std::chrono::seconds patience) {
  stopping_ = true;
  inbox_.close();
  const bool starting = !started_ && !failed_;
  const bool ended = tick_thread_.wait_for(starting ? std::chrono::seconds(0) : patience) ==
                     std::future_status::ready;
  streams_.wake();
  output_.drain();
  if (!ended) return starting ? Stop::starting : Stop::stuck;
  tick_thread_.get();
  return Stop::stopped;
}

}  // namespace orrery::server
