#include "daemon.hpp"

namespace orrery::e2e {
namespace {

/// The samples of the daemon's own counters and histograms.
std::map<std::string, double> counters_of(const Daemon& daemon) {
  std::map<std::string, double> samples = daemon.metrics();
  std::erase_if(samples, [](const auto& sample) {
    const std::string name = sample.first.substr(0, sample.first.find('{'));
    return !name.starts_with("orrery_") || !(name.ends_with("_total") || name.ends_with("_count"));
  });
  return samples;
}

}  // namespace

TEST_CASE("counters start from zero after a restart, and only rise across a reload") {
  const Folder folder;
  const Arguments flags{"--paused", "--data-dir", folder.path("data"), "--plugin",
                        "skirmish", "--set",      "skirmish.units=100"};
  const std::string events = "orrery_events_emitted_total";
  std::optional<Daemon> daemon(std::in_place, flags);
  daemon->spawn();
  while (daemon->metrics()[events] == 0) daemon->step(20);
  if (GENERATE(false, true)) daemon->kill();

  daemon.emplace(flags);
  for (const auto& [name, value] : counters_of(*daemon)) {
    CAPTURE(name);
    CHECK(value == 0);
  }

  while (daemon->metrics()[events] == 0) daemon->step(20);
  const auto before = counters_of(*daemon);
  daemon->call<ReloadPluginRequest>("{name: 'skirmish'}");
  const auto after = counters_of(*daemon);
  for (const auto& [name, value] : before) {
    CAPTURE(name);
    CHECK(after.at(name) >= value);
  }
  CHECK(after.at(events) == before.at(events));
}

}  // namespace orrery::e2e
