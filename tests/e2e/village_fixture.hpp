#pragma once

#include <sys/resource.h>

#include <csignal>
#include <future>

#include "ctl.hpp"

namespace orrery::e2e {

/// Sends an Emit to a paused world, and calls `step` once the world has taken it.
inline EmitResponse emit_and(const Daemon& daemon, const EmitRequest& request,
                             const std::function<void()>& step) {
  const std::uint64_t before = daemon.status().stamp().revision();
  auto response = std::async(std::launch::async, [&] { return daemon.client.call(request); });
  while (daemon.status().stamp().revision() == before) {
    if (response.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready)
      return response.get();
  }
  step();
  return response.get();
}

/// Runs the plugin `village` on a data directory, paused, at 10 Hz.
class VillageFixture {
 public:
  VillageFixture() {
    const rlimit no_core_dumps{};
    setrlimit(RLIMIT_CORE, &no_core_dumps);
    folder.write("village.so", read_file(test_plugin("village")));
    start();
    ann = daemon->spawn("{components: {Purse: {}}}");
    bob = daemon->spawn("{components: {Purse: {}}}");
  }

  void start(const std::string& tick_rate = "10") {
    daemon.reset();
    daemon = std::make_unique<Daemon>(Arguments{"--paused", "--tick-rate", tick_rate, "--workers",
                                                "1", "--data-dir", folder.path("data"), "--plugin",
                                                folder.path("village.so")});
  }
  void kill_and_start() {
    daemon->kill();
    start();
  }

  template <class... Values>
  static std::string input(std::uint64_t sender, const std::string& type,
                           const std::string& fields = "", const Values&... values) {
    return substitute("{sender: '$0', type: '$1', value: {$2}}", sender, type,
                      substitute(fields, values...));
  }
  static std::string plant(std::uint64_t owner, const std::string& what, double seconds,
                           bool repeats = false) {
    return input(owner, "Plant", "plant: '$0', seconds: $1, repeats: $2", what, seconds,
                 repeats ? "true" : "false");
  }
  static std::string say(std::uint64_t sender, const std::string& word) {
    return input(sender, "Say", "word: '$0'", word);
  }

  /// Runs one tick with these inputs, and returns each verdict as "OUTCOME" or "OUTCOME: reason".
  /// With the id of an earlier call, it gets that call's verdicts and runs no tick.
  Lines play(const Lines& inputs, const std::string& id = "") const {
    const EmitResponse response =
        emit_and(*daemon, request_of(inputs, id), [&] { daemon->step(); });
    Lines verdicts;
    for (const Verdict& verdict : response.verdicts()) {
      verdicts.push_back(Verdict::Outcome_Name(verdict.outcome()).substr(8));
      if (!verdict.reason().empty()) verdicts.back() += ": " + verdict.reason();
    }
    return verdicts;
  }

  /// These run ticks that must crash the daemon, start another, and return the first one's log.
  std::string step_to_crash(int ticks = 1) {
    CHECK_THAT(status_of([&] { daemon->step(ticks); }), StartsWith("UNAVAILABLE"));
    return start_after_crash();
  }
  std::string play_to_crash(const Lines& inputs, const std::string& id) {
    CHECK_THAT(status_of([&] { play(inputs, id); }), StartsWith("UNAVAILABLE"));
    return start_after_crash();
  }

  [[nodiscard]] Lines diary() const {
    const google::protobuf::Struct resource = daemon->resource("Diary");
    Lines lines;
    for (const auto& line : resource.fields().at("lines").list_value().values()) {
      lines.push_back(line.string_value());
    }
    return lines;
  }

  Folder folder;
  std::unique_ptr<Daemon> daemon;
  std::uint64_t ann = 0;
  std::uint64_t bob = 0;

 private:
  static EmitRequest request_of(const Lines& inputs, const std::string& id) {
    EmitRequest request;
    for (const std::string& json : inputs) parse_into(*request.add_inputs(), json);
    request.mutable_options()->set_request_id(id);
    return request;
  }

  std::string start_after_crash() {
    CHECK(daemon->process().wait(test_timeout) == 128 + SIGABRT);
    const std::string log = daemon->log();
    kill_and_start();
    return log;
  }
};

}  // namespace orrery::e2e
