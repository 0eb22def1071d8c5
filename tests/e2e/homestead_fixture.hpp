#pragma once

#include <future>
#include <memory>

#include "daemon.hpp"

namespace orrery::e2e {

/// Runs the plugin `homestead`, paused, with one pioneer.
class HomesteadFixture {
 public:
  explicit HomesteadFixture(Arguments variables = {}, bool on_disk = false)
      : environment(std::move(variables)), on_disk_(on_disk) {
    start();
    pioneer = daemon->spawn("{bundle: 'Pioneer'}");
  }

  void start() {
    daemon.reset();
    daemon =
        std::make_unique<Daemon>(Arguments{"--paused", "--plugin", test_plugin("homestead"),
                                           "--data-dir", on_disk_ ? folder.path("data") : "off"},
                                 environment);
  }

  /// These take the `set` of an Update of the pioneer.
  void set(const std::string& components) const {
    daemon->call<UpdateRequest>("{entities: ['$0'], set: $1}", pioneer, components);
  }
  [[nodiscard]] std::string refusal(const std::string& components) const {
    return daemon->failure_status<UpdateRequest>("{entities: ['$0'], set: $1}", pioneer,
                                                 components);
  }

  [[nodiscard]] google::protobuf::Value field(const std::string& type,
                                              const std::string& name) const {
    return daemon->component(pioneer, type).fields().at(name);
  }

  /// Emits one input, steps, and returns its verdict.
  [[nodiscard]] Verdict verdict_on(const std::string& input) const {
    auto waiting = std::async(std::launch::async,
                              [&] { return daemon->call<EmitRequest>("{inputs: [$0]}", input); });
    do {
      daemon->step();
    } while (waiting.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready);
    return waiting.get().verdicts(0);
  }

  Arguments environment;
  Folder folder;
  std::unique_ptr<Daemon> daemon;
  std::uint64_t pioneer = 0;

 private:
  bool on_disk_;
};

}  // namespace orrery::e2e
