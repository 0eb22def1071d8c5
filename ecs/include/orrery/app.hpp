#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "orrery/diagnostics.hpp"
#include "orrery/plugin.hpp"
#include "orrery/secure_random.hpp"
#include "orrery/system.hpp"
#include "orrery/transaction.hpp"
#include "orrery/upgrade.hpp"
#include "orrery/world.hpp"

namespace orrery {

namespace detail {
struct AppState;
}

/// Configures an App's worker threads, tick rate and world.
struct AppOptions {
  /// The number of threads that run systems, including the one that ticks; at most 1,024. With 0,
  /// the app takes the lesser of the process's CPU affinity and its cgroup's quota.
  std::size_t workers = 0;
  /// Ticks in a simulated second. Pacing them in real time is the host's job.
  double tick_rate = 60;
  WorldOptions world{};
  /// The folder that the names of assets start from. Empty means the working directory.
  std::string asset_dir{};
  /// The largest file that is read as an asset.
  std::uint64_t max_asset_bytes = std::uint64_t{16} << 20;
  /// The key of SecureRandom. By default it comes from the operating system.
  std::optional<WorldSecret> secret{};
};

/// A plugin's settings as they were typed, by key, without the plugin's prefix.
using Settings = std::map<std::string, std::string, std::less<>>;

/// Describes one system or handler of the schedule, for tools that list it.
struct SystemInfo {
  std::string name;
  std::string plugin;
  Phase phase = Phase::update;
  /// The names of the types that the system reads and writes. A handler, or a system that takes
  /// World&, writes "*".
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  /// The systems of the same phase that this one waits for, by data flow or by an explicit order.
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

  // The calls for a plugin's build function.

  /// Makes types and bundles known to clients before any system names them.
  template <class... T>
  void define() {
    world().define<T...>();
  }

  /// Starts to describe a system. The name must be unique in the app, and made of letters, digits,
  /// '_', '-' and '.'.
  SystemBuilder system(std::string_view name, Phase phase = Phase::update);

  /// Gives an input or an event its handler, `handler(Transaction&, const E&)`, whose return value
  /// is the reply. After those two it may take resources, assets, `const Tick&`, Random,
  /// SecureRandom, FieldIndex and Nearby, as a system does. In the schedule, a handler has the name
  /// of its type.
  ///
  /// Each tick starts with the timers that are due, and then the events that have a handler, in
  /// order of arrival. Each is one transaction.
  template <class E, class Handler>
  void on(Handler handler) {
    static_assert(detail::Message<E>, "describe this type with ORRERY_INPUT or ORRERY_EVENT");
    auto body = detail::as_handler_body<E>(std::move(handler));
    add_handler(world().type<E>(), detail::callable_info<detail::in_handler, decltype(body)>,
                &body);
    using Traits = detail::AnswerTraits<E>;
    if constexpr (requires { typename Traits::Message; }) {
      let_handler_answer(world().type<E>(), world().type<typename Traits::Message>(), Traits::fill);
    }
  }

  /// Runs systems or sets one after another, in this order.
  void chain(std::initializer_list<std::string_view> names);

  /// These two act as those of World do.
  template <auto Member>
  void index() {
    world().index<Member>();
  }
  template <auto Member>
  void unique_index() {
    world().unique_index<Member>();
  }

  /// These two have the host export a number in a resource, such as `&Totals::trades`, to its
  /// monitoring. A counter is for a number that only rises.
  template <auto Member>
  void counter(std::string_view name, std::string_view help) {
    add_metric(metric_member<Member>(), name, help, true);
  }
  template <auto Member>
  void gauge(std::string_view name, std::string_view help) {
    add_metric(metric_member<Member>(), name, help, false);
  }

  /// Returns a setting of the plugin that is being built, or `fallback` if the setting was not
  /// given. Throws if the value is not a T.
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
  /// Reads a numeric setting, and also throws if the value is outside [min, max].
  template <class T>
  [[nodiscard]] T setting(std::string_view key, T fallback, std::type_identity_t<T> min,
                          std::type_identity_t<T> max) {
    constexpr FieldType type = detail::field_type_of<detail::ScalarOf<T>>();
    return static_cast<T>(number_setting(key, fallback, min, max, type));
  }

  /// Names a data file, which later systems take as `const T&`. `parse` returns the T, or throws.
  /// It takes either std::string_view, for text with no byte-order mark and "\n" for every line
  /// end, or std::span<const std::byte>, for the file as it is. The T may point into that input.
  /// A host may call `parse` on any thread, so it must depend on its input alone.
  template <class T, class Parse>
  void asset(std::string_view name, Parse parse) {
    declare_asset(name, detail::asset_key<T>, detail::asset_parser<T>(std::move(parse)));
  }

  /// Seeds the Random parameters of the plugin that is being built. Outside a build function, it
  /// seeds the systems and handlers that belong to no plugin. The default seed is 0.
  void set_seed(std::uint64_t seed);

  // The calls with which a build function migrates a world that an older version stored. Types and
  // fields are matched by name: new fields get their defaults and numbers widen, without any call.
  // The calls can stay in the plugin for good, since each applies only where it is needed.

  /// Renames a type ("Hp"), a field ("Health.hp"), a member of elements ("Bag.slots.count") or a
  /// name in an enum ("Item::potion"). Both paths start with the new name of the type or enum.
  void rename(std::string_view from, std::string_view to);
  /// Allows the stored values at such a path to be lost, where they no longer fit.
  void discard(std::string_view type_or_field);
  /// Adds a step that runs once after the migration, if a different version of this plugin last ran
  /// the world.
  void on_upgrade(std::function<void(World&, const Upgrade&)> step);

  // The calls for the host that runs the app.

  /// Runs the plugin's build function. Throws for another ABI version, a name that is taken, or a
  /// setting that is bad or that the plugin never asks for. After a throw, the plugin's systems,
  /// handlers, observers, indexes and metrics are removed again.
  void add_plugin(const Plugin& plugin, const Settings& settings = {});
  /// Runs one system or set before another, as SystemBuilder::before does.
  void order(std::string_view first, std::string_view then);
  /// Sets the receiver of failures and tick reports; null discards them. The default is a
  /// LoggingDiagnostics on standard error.
  void set_diagnostics(std::shared_ptr<Diagnostics> diagnostics);
  /// Gives an asset these bytes in place of its file, before the start or between two ticks. If a
  /// parser rejects them, it throws and changes nothing.
  void set_asset(std::string_view name, std::string_view bytes);

  /// Gives later ticks and start-up systems this `Tick::wall_time`, in place of the system's clock.
  void set_wall_time(double seconds);

  /// Builds the schedule, and throws if it is ambiguous, has a cycle or names something unknown.
  /// The error lists all that is wrong.
  void check();
  /// Loads the assets that are not loaded yet, calls `check`, and runs the start-up systems that
  /// have not run yet. Throws if any of that fails.
  void start();
  /// Calls `start` if needed, then runs one tick. Exceptions from systems and observers are caught
  /// and reported to the diagnostics.
  const TickReport& tick();

  /// Calls `check`, then lists the systems in schedule order, including the start-up phases.
  [[nodiscard]] std::vector<SystemInfo> schedule();
  void set_enabled(std::string_view system, bool enabled);

 private:
  friend struct detail::AppState;

  template <auto Member>
  static constexpr const detail::MemberKey& metric_member() {
    static_assert(detail::HasRole<detail::OwnerOf<Member>, detail::Role::resource> &&
                      std::is_arithmetic_v<detail::MemberOf<Member>>,
                  "a metric is a number or a bool that is a member of a resource");
    return detail::member_key<Member>;
  }
  void add_metric(const detail::MemberKey& member, std::string_view name, std::string_view help,
                  bool is_counter);
  /// Moves the callable out of `body`.
  void add_handler(const Type& type, const detail::CallableInfo& info, void* body);
  void let_handler_answer(const Type& answer, const Type& message, detail::FillAnswer fill);
  void declare_asset(std::string_view name, const detail::AssetKey& key,
                     detail::AssetParser parser);
  void load_assets();
  bool flag_setting(std::string_view key, bool fallback);
  std::string text_setting(std::string_view key, std::string fallback);
  // A long double holds every 64-bit integer exactly.
  long double number_setting(std::string_view key, long double fallback, long double min,
                             long double max, FieldType type);

  std::unique_ptr<detail::AppState> state_;
};

}  // namespace orrery
