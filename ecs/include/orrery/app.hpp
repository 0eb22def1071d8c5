#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "orrery/diagnostics.hpp"
#include "orrery/plugin.hpp"
#include "orrery/system.hpp"
#include "orrery/upgrade.hpp"
#include "orrery/world.hpp"

namespace orrery {

namespace detail {
struct AppState;
}

struct AppOptions {
  /// Threads that run systems, the one that ticks included; at most 1,024. 0 means as many as this
  /// process may use: the lesser of its CPU affinity and its cgroup's quota.
  std::size_t workers = 0;
  /// Ticks in a simulated second. Pacing them in real time is the host's job.
  double tick_rate = 60;
  WorldOptions world{};
};

/// A plugin's settings as they were typed, by key, without the plugin's prefix.
using Settings = std::map<std::string, std::string, std::less<>>;

struct SystemInfo {
  std::string name;
  std::string plugin;
  Phase phase = Phase::update;
  /// Names of types. A system that takes the whole world writes "*".
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  /// The systems of its phase that it waits for, by data flow or by request.
  std::vector<std::string> after;
  std::uint32_t every_ticks = 1;
  bool enabled = true;
  std::uint64_t failures = 0;
  std::string last_failure;
};

/// A world, the systems that run on it, and the workers that run them.
class App {
 public:
  explicit App(const AppOptions& options = {});
  App(const App&) = delete;
  App& operator=(const App&) = delete;
  ~App();

  [[nodiscard]] World& world();
  [[nodiscard]] const World& world() const;
  [[nodiscard]] std::size_t workers() const;
  [[nodiscard]] double tick_rate() const;

  // What a plugin's build function does.

  /// Makes types and bundles known to clients before any system names them.
  template <class... T>
  void define() {
    world().define<T...>();
  }

  /// Begins a system. Its name is unique in the app: letters, digits, '_', '-' and '.'.
  SystemBuilder system(std::string_view name, Phase phase = Phase::update);

  /// The building plugin's setting, or `fallback` if it was not given. Throws if it is not a T.
  template <class T>
  [[nodiscard]] T setting(std::string_view key, T fallback) {
    if constexpr (std::is_same_v<T, bool>) {
      return flag_setting(key, fallback);
    } else if constexpr (std::is_arithmetic_v<T>) {
      return setting(key, fallback, std::numeric_limits<T>::lowest(),
                     std::numeric_limits<T>::max());
    } else {
      static_assert(std::is_same_v<T, std::string>, "a setting is a bool, number or std::string");
      return text_setting(key, std::move(fallback));
    }
  }
  /// Throws too if it is outside [min, max].
  template <class T>
  [[nodiscard]] T setting(std::string_view key, T fallback, std::type_identity_t<T> min,
                          std::type_identity_t<T> max) {
    constexpr FieldType type = detail::field_type_of<detail::ScalarOf<T>>();
    return static_cast<T>(number_setting(key, fallback, min, max, type));
  }

  /// Keys the Random parameters of the building plugin's systems, or, outside a build function, of
  /// the systems that belong to no plugin. It starts as 0.
  void set_seed(std::uint64_t seed);

  // What a build function says about worlds that older versions stored. Types and fields are
  // matched by name: new fields get their defaults, and numbers widen, with nothing said. These
  // can stay in the plugin for good, since each applies only where it is needed.

  /// Of a type, as ("Hp", "Health"), or of a field or nested struct within its type's new name, as
  /// ("Health.hp", "Health.current").
  void rename(std::string_view from, std::string_view to);
  /// Allows the stored values of a type or a field to be lost, where they no longer fit.
  void discard(std::string_view type_or_field);
  /// Runs after the migration, once, if another version of the building plugin last ran the world.
  void on_upgrade(std::function<void(World&, const Upgrade&)> step);

  // What a host does.

  /// Runs the plugin's build function. Throws for another ABI version, a name that is taken, or a
  /// setting that is bad or that the plugin never asks for. Its systems and observers are then
  /// taken back.
  void add_plugin(const Plugin& plugin, const Settings& settings = {});
  /// Runs one system or set before another, as SystemBuilder::before does.
  void order(std::string_view first, std::string_view then);
  /// Null is silent. It starts as a LoggingDiagnostics on standard error.
  void set_diagnostics(std::shared_ptr<Diagnostics> diagnostics);

  /// Builds the schedule, and throws if it is ambiguous, has a cycle or names something unknown.
  void check();
  /// Checks, then runs the start-up systems that have not run. Throws if one of them does.
  void start();
  /// Starts if need be, then runs one tick. What systems and observers throw is contained.
  const TickReport& tick();

  /// In schedule order, start-up phases included. Checks first.
  [[nodiscard]] std::vector<SystemInfo> schedule();
  void set_enabled(std::string_view system, bool enabled);

 private:
  friend struct detail::AppState;

  bool flag_setting(std::string_view key, bool fallback);
  std::string text_setting(std::string_view key, std::string fallback);
  // A long double holds every 64-bit integer exactly.
  long double number_setting(std::string_view key, long double fallback, long double min,
                             long double max, FieldType type);

  std::unique_ptr<detail::AppState> state_;
};

}  // namespace orrery
