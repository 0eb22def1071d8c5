#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "orrery/host/checksum.hpp"
#include "orrery/host/image.hpp"
#include "orrery/testing.hpp"
#include "testing/plugin_copy.hpp"

namespace orrery::detail {

/// One app of a test, with the code that it runs. Its calls throw only TestFailure, since any other
/// exception might belong to a plugin that is about to be unloaded.
class GameInstance {
 public:
  /// Builds the app, which then needs `start` or `restore`.
  GameInstance(const TestPlugin& plugin, const TestOptions& options, std::size_t workers);

  [[nodiscard]] App& app() { return app_; }

  void start(double wall_time);
  /// Takes the state of `saved` from its image, and the receipts that were saved with it.
  void restore(const GameInstance& saved, const host::Image& image);
  void tick(double wall_time);
  void set_asset(const std::string& name, const std::string& bytes);

  /// The checksum of the start or of the latest tick. It is empty if the test has no replicas.
  host::Checksum checksum;
  /// What game code has thrown, until the caller clears it.
  std::vector<std::string> failures;
  /// The receipts of the test's inputs that have no verdict yet.
  std::vector<Receipt> receipts;

 private:
  void add(const TestPlugin& plugin, const Settings& settings);
  void define_structs_of(const GameInstance& other);
  void run(double wall_time, const std::function<void()>& step);

  bool checksums_;
  /// Is declared before the app, which runs this code until it is destroyed.
  std::shared_ptr<std::vector<std::unique_ptr<PluginCopy>>> libraries_;
  App app_;
};

}  // namespace orrery::detail
