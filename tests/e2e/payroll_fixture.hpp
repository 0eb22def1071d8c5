#pragma once

#include <filesystem>

#include "daemon.hpp"

namespace orrery::e2e {

/// Runs the plugin `payroll` on a data directory. A test can install any flavour of it.
class PayrollFixture {
 public:
  static constexpr std::uint64_t payee = 4294967296;

  PayrollFixture() { install("plain"); }

  /// Puts a flavour of a compiled file in the folder, as a new file.
  void place(const std::string& name, const std::string& compiled,
             const std::string& flavour) const {
    std::filesystem::remove(folder.path(name));
    folder.write(name, flavour_of(compiled, flavour));
  }
  void install(const std::string& flavour, const std::string& compiled = "payroll") const {
    place("payroll.so", compiled, flavour);
  }
  [[nodiscard]] Arguments flags(const Arguments& more = {}) const {
    return Arguments{"--paused", "--data-dir", data, "--plugin", folder.path("payroll.so")} + more;
  }
  void start(const Arguments& more = {}) {
    daemon.reset();
    daemon = std::make_unique<Daemon>(flags(more));
  }
  void reload() const { daemon->call<ReloadPluginRequest>("{name: 'payroll'}"); }
  [[nodiscard]] std::string reload_failure() const {
    return daemon->failure_status<ReloadPluginRequest>("{name: 'payroll'}");
  }

  /// Pays one wage, in a tick of its own.
  void pay() const {
    daemon->call<EmitRequest>("{inputs: [{type: 'Pay', value: {payee: '$0'}}], skipVerdicts: true}",
                              payee);
    daemon->step();
  }
  [[nodiscard]] static double gold_in(const Daemon& world) {
    return world.component(payee, "Purse").fields().at("gold").number_value();
  }
  [[nodiscard]] double gold() const { return gold_in(*daemon); }

  /// Returns the paths of the builds in the data directory.
  [[nodiscard]] Lines stored_builds() const {
    Lines paths;
    for (const auto& file : std::filesystem::directory_iterator(data)) {
      if (file.path().extension() == ".so") paths.push_back(file.path());
    }
    return paths;
  }

  Folder folder;
  const std::string data = folder.path("data");
  std::unique_ptr<Daemon> daemon;
};

}  // namespace orrery::e2e
