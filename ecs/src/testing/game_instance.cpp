#include "testing/game_instance.hpp"

#include <array>

#include "schedule/app_state.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

class FailureRecorder final : public Diagnostics {
 public:
  FailureRecorder(const World& world, std::vector<std::string>& lines)
      : world_(world), lines_(lines) {}

  void on_failure(const Failure& failure) override {
    constexpr std::array sources{"system", "observer", "handler"};
    lines_.push_back("tick " + std::to_string(world_.tick().number) + ": " +
                     sources.at(static_cast<std::size_t>(failure.source)) + ' ' +
                     quote(failure.name) + " threw: " + std::string(failure.message));
  }

 private:
  const World& world_;
  std::vector<std::string>& lines_;
};

AppOptions app_options_of(const TestOptions& test, std::size_t workers) {
  AppOptions options = test.app;
  if (!test.world_name.empty()) {
    options.world.name = test.world_name;
    if (options.world.other_worlds.empty()) options.world.other_worlds = {"*"};
  }
  options.workers = workers;
  options.secret = options.secret.value_or(WorldSecret{});
  return options;
}

void throwing_test_failure(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    throw TestFailure(current_exception_message());
  }
}

/// A Plugin has a plain function, so a build function with captures reaches it through this.
thread_local const std::function<void(App&)>* build_in_hand = nullptr;

}  // namespace

GameInstance::GameInstance(const TestPlugin& plugin, const TestOptions& options,
                           std::size_t workers)
    : checksums_(!options.replicas.empty()),
      libraries_(std::make_shared<std::vector<std::unique_ptr<PluginCopy>>>()),
      app_(app_options_of(options, workers)) {
  app_.set_diagnostics(std::make_shared<FailureRecorder>(app_.world(), failures));
  host::keep_loaded(app_, libraries_);
  throwing_test_failure([&] {
    add(plugin, options.settings);
    for (const auto& [other, settings] : options.more_plugins) add(other, settings);
  });
  for (const auto& [name, bytes] : options.assets) set_asset(name, bytes);
}

void GameInstance::add(const TestPlugin& plugin, const Settings& settings) {
  if (plugin.build) {
    build_in_hand = &plugin.build;
    app_.add_plugin({.name = "game", .build = [](App& app) { (*build_in_hand)(app); }}, settings);
  } else if (plugin.file.empty()) {
    app_.add_plugin(plugin.linked, settings);
  } else {
    libraries_->push_back(std::make_unique<PluginCopy>(plugin.file));
    app_.add_plugin(libraries_->back()->plugin(), settings);
  }
}

void GameInstance::start(double wall_time) {
  run(wall_time, [&] { app_.start(); });
}

void GameInstance::tick(double wall_time) {
  run(wall_time, [&] { app_.tick(); });
}

void GameInstance::run(double wall_time, const std::function<void()>& step) {
  throwing_test_failure([&] {
    app_.set_wall_time(wall_time);
    if (!checksums_) return step();
    checksum = host::checksum_of_changes(app_, step);
  });
}

void GameInstance::restore(const GameInstance& saved, const host::Image& image) {
  throwing_test_failure([&] {
    define_structs_of(saved);
    receipts = host::restore_image(app_, [&] { return host::stream_of(image.bytes()); }).receipts;
    app_.start();
  });
}

// A plugin's file lists its types, but the test's own, and those of a bare build function, are
// known only from their first use. A restore would give them a layout that their structs lack.
void GameInstance::define_structs_of(const GameInstance& other) {
  const TypeRegistry& theirs = AppState::of(other.app_).core.registry;
  WorldCore& core = AppState::of(app_).core;
  for (const Type* type : theirs.types()) {
    if (!theirs.has_struct(*type) || core.registry.find(type->name()) != nullptr) continue;
    core.define({type->schema(), type->layout().struct_layout(),
                 type->reply() ? type->reply()->layout().struct_layout() : StructLayout{},
                 theirs.struct_name(*type)});
  }
}

void GameInstance::set_asset(const std::string& name, const std::string& bytes) {
  throwing_test_failure([&] { app_.set_asset(name, bytes); });
}

}  // namespace orrery::detail
