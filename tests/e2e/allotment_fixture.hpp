#pragma once

#include <filesystem>

#include "daemon.hpp"

namespace orrery::e2e {

/// Runs the plugin `allotment` on a data directory. A test can install any flavour of it.
class AllotmentFixture {
 public:
  AllotmentFixture() { install("plain"); }

  void install(const std::string& flavour) const {
    std::filesystem::remove(plugin);
    folder.write("allotment.so", flavour_of("allotment", flavour));
  }
  [[nodiscard]] Arguments flags(const Arguments& more = {}) const {
    return Arguments{"--paused", "--data-dir", data, "--plugin", plugin} + more;
  }
  void start(const Arguments& more = {}, const Arguments& environment = {}) {
    daemon.reset();
    daemon = std::make_unique<Daemon>(flags(more), environment);
  }
  /// Also checks that the recovery brings the same world back.
  void crash_and_start(const Arguments& more = {}) {
    const std::uint64_t before = daemon->hash();
    daemon->kill();
    start(more);
    CHECK(daemon->hash() == before);
  }
  void reload() const { daemon->call<ReloadPluginRequest>("{name: 'allotment'}"); }

  /// Leaves the directory as if the daemon had died before it wrote a snapshot after this revision.
  void kill_and_lose_snapshots_after(std::uint64_t revision) const {
    daemon->kill();
    std::filesystem::remove(data + "/0_manifest");
    for (const auto& file : std::filesystem::directory_iterator(data)) {
      if (file.path().extension() != ".snapshot") continue;
      if (std::stoull(file.path().filename()) > revision) std::filesystem::remove(file);
    }
  }

  Folder folder;
  const std::string plugin = folder.path("allotment.so");
  const std::string data = folder.path("data");
  std::unique_ptr<Daemon> daemon;
};

}  // namespace orrery::e2e
