#include "orrery/app.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "orrery/host/cpu_count.hpp"
#include "orrery/host/image.hpp"
#include "orrery/host/parallel_for.hpp"
#include "schedule/app_state.hpp"
#include "schema/errors.hpp"
#include "schema/validation.hpp"

namespace orrery {
namespace {

constexpr std::size_t max_workers = 1024;

std::size_t workers_for(const AppOptions& options) {
  if (options.workers == 0) return std::min(host::usable_cpus(), max_workers);
  if (options.workers <= max_workers) return options.workers;
  throw detail::invalid_argument("workers is " + std::to_string(options.workers) +
                                 ", but can be at most 1024");
}

double tick_rate_of(const AppOptions& options) {
  if (options.tick_rate >= 1e-6 && options.tick_rate <= 1e9) return options.tick_rate;
  throw detail::invalid_argument("tick_rate must be from 0.000001 to 1000000000 ticks a second");
}

WorldSecret new_secret() {
  std::random_device entropy("/dev/urandom");
  WorldSecret secret;
  std::ranges::generate(secret, std::ref(entropy));
  return secret;
}

void require_loadable(const Plugin& plugin) {
  if (plugin.abi != abi_version) {
    throw detail::failed_precondition(
        "the plugin was built for ABI version " + std::to_string(plugin.abi) + ", and this is " +
        std::to_string(abi_version) + "; build it again with these headers");
  }
  detail::require_identifier(plugin.name == nullptr ? "" : plugin.name, "a plugin's name");
  if (plugin.build == nullptr) {
    throw detail::invalid_argument("the plugin " + std::string(plugin.name) +
                                   " has no build function");
  }
}

/// Defines the types that a plugin's code names. They are sorted by name, since the order of static
/// initialisation is the compiler's choice.
void define_registered_types(detail::WorldCore& core, const detail::TypeRegistration* last) {
  std::vector<detail::TypeDefinition> definitions;
  for (; last != nullptr; last = last->next) {
    Schema& schema = definitions.emplace_back(detail::define_struct(*last->descriptor)).schema;
    schema.name = std::string(detail::unqualified(schema.name));
  }
  std::ranges::sort(definitions, {}, [](const auto& given) { return given.schema.name; });
  for (detail::TypeDefinition& definition : definitions) core.define(std::move(definition));
}

std::string_view type_in_path(std::string_view path) {
  const std::string_view type = path.substr(0, path.find('.'));
  detail::require_identifier(type, "a type's name");
  return type;
}

/// Returns the "Item::" of "Item::potion", or nothing if the path is no name in an enum.
std::string_view enum_in_path(std::string_view path) {
  const std::size_t colons = path.rfind("::");
  if (colons == std::string_view::npos) return {};
  detail::require_identifier(path.substr(0, std::min(colons, path.find('.'))), "an enum's name");
  detail::require_identifier(path.substr(colons + 2), "a name in an enum");
  return path.substr(0, colons + 2);
}

bool is_rename(std::string_view from, std::string_view to) {
  if (enum_in_path(from) != enum_in_path(to)) return false;
  if (!enum_in_path(from).empty()) return true;
  if (type_in_path(from) == from) return type_in_path(to) == to;
  return type_in_path(from) == type_in_path(to) && type_in_path(to) != to;
}

}  // namespace

detail::TypeRegistration::TypeRegistration(const StructDescriptor& described,
                                           const TypeRegistration*& last) noexcept
    : descriptor(&described), next(last) {
  last = this;
}

detail::AppState::AppState(const AppOptions& options)
    : workers(workers_for(options)),
      asset_dir(options.asset_dir),
      max_asset_bytes(options.max_asset_bytes),
      world(options.world),
      system_registry(world, tick_rate_of(options)),
      schedule(core, system_registry, workers) {
  core.secret = options.secret ? *options.secret : new_secret();
  core.tick_rate = options.tick_rate;
  core.tick.dt = static_cast<float>(1.0 / options.tick_rate);
}

void detail::AppState::set_building_plugin(const std::string& plugin, const Settings& given) {
  core.registry.plugin = plugin;
  settings = {plugin, given};
  system_registry.advance_load_order();
}

App::App(const AppOptions& options) : state_(std::make_unique<detail::AppState>(options)) {}
App::~App() = default;

World& App::world() { return state_->world; }
const World& App::world() const { return state_->world; }
std::size_t App::workers() const { return state_->workers; }
double App::tick_rate() const { return state_->system_registry.tick_rate(); }

SystemBuilder App::system(std::string_view name, Phase phase) {
  if (phase == Phase::handlers) {
    throw detail::invalid_argument("system " + host::quote(name) +
                                   " cannot run among the handlers; use App::on, or pre_update");
  }
  return SystemBuilder(state_->system_registry.add(name, phase, state_->core.registry.plugin));
}

void App::add_handler(const Type& type, const detail::CallableInfo& info, void* body) {
  detail::System& handler =
      *state_->system_registry.add(type.name(), Phase::handlers, state_->core.registry.plugin);
  handler.handled = &type;
  handler.signature.use_anywhere(type, false);
  handler.body = std::make_unique<detail::SystemBody>(info, body, handler.signature);
}

void App::let_handler_answer(const Type& answer, const Type& message, detail::FillAnswer fill) {
  state_->system_registry.system(answer.name()).answers = {&message, fill};
}

bool App::flag_setting(std::string_view key, bool fallback) {
  return state_->settings.flag(key, fallback);
}

std::string App::text_setting(std::string_view key, std::string fallback) {
  return state_->settings.text(key, std::move(fallback));
}

long double App::number_setting(std::string_view key, long double fallback, long double min,
                                long double max, FieldType type) {
  return state_->settings.number(key, fallback, min, max, type);
}

void App::set_seed(std::uint64_t seed) {
  state_->system_registry.set_seed(state_->core.registry.plugin, seed);
}

void App::rename(std::string_view from, std::string_view to) {
  if (!is_rename(from, to)) {
    throw detail::invalid_argument(
        "cannot rename " + host::quote(from) + " to " + host::quote(to) +
        "; give two types, or two fields of one type or names in one enum, by its new name");
  }
  state_->migration_hints.renames.push_back({std::string(from), std::string(to)});
}

void App::discard(std::string_view type_or_field) {
  if (enum_in_path(type_or_field).empty()) type_in_path(type_or_field);
  state_->migration_hints.discards.emplace_back(type_or_field);
}

void App::on_upgrade(std::function<void(World&, const Upgrade&)> step) {
  if (state_->core.registry.plugin.empty()) {
    throw detail::failed_precondition("only a plugin's build function can give an upgrade step");
  }
  state_->plugins.back().upgrade_steps.push_back(std::move(step));
}

void App::add_plugin(const Plugin& plugin, const Settings& settings) {
  detail::AppState& state = *state_;
  require_loadable(plugin);
  state.system_registry.invalidate_schedule();
  if (!state.core.registry.plugin.empty()) {
    throw detail::failed_precondition("a plugin cannot add another; have the host load both");
  }
  if (std::ranges::count(state.plugins, plugin.name, &detail::PluginState::name) != 0) {
    throw Error(Error::Code::already_exists,
                "a plugin named " + std::string(plugin.name) + " is already loaded");
  }

  const detail::SystemRegistry::Savepoint savepoint = state.system_registry.savepoint();
  const Subscription first_subscription = state.core.observers.next_subscription();
  const std::uint32_t slots = state.core.storage.entities.slot_count();
  const detail::MigrationHints migration_hints = state.migration_hints;
  const host::PlayerRules player_rules = state.player_rules;
  const auto accepted_messages = state.accepted_messages;
  const std::size_t assets = state.core.assets.slots.size();
  const std::size_t indexes = state.core.storage.indexes.all().size();
  const std::size_t metrics = state.metrics.size();
  state.plugins.push_back({plugin.name, plugin.version == nullptr ? "" : plugin.version});
  state.set_building_plugin(plugin.name, settings);
  try {
    plugin.build(*this);
    define_registered_types(state.core, plugin.mentions);
    state.settings.require_all_asked_for();
  } catch (...) {
    state.set_building_plugin();
    state.plugins.pop_back();
    state.migration_hints = migration_hints;
    state.player_rules = player_rules;
    state.accepted_messages = accepted_messages;
    state.system_registry.roll_back_to(savepoint);
    state.core.assets.slots.resize(assets);
    state.core.storage.indexes.truncate(indexes);
    state.metrics.resize(metrics);
    std::erase_if(state.metric_names, [&](const auto& name) { return name.first == plugin.name; });
    state.core.observers.remove_from(first_subscription);
    throw;
  }
  state.set_building_plugin();
  state.plugins.back().spawned_in_build = state.core.storage.entities.slot_count() != slots;
}

void App::order(std::string_view first, std::string_view then) {
  state_->system_registry.add({std::string(first), std::string(then)});
}

void App::chain(std::initializer_list<std::string_view> names) {
  for (std::size_t i = 1; i < names.size(); ++i) order(names.begin()[i - 1], names.begin()[i]);
}

void App::set_wall_time(double seconds) {
  if (!std::isfinite(seconds)) throw detail::invalid_argument("the wall time must be finite");
  state_->schedule.set_wall_time(seconds);
}

void App::set_diagnostics(std::shared_ptr<Diagnostics> diagnostics) {
  if (state_->system_registry.running)
    throw detail::failed_precondition("cannot set diagnostics inside a tick");
  state_->core.reporter.diagnostics =
      diagnostics ? std::move(diagnostics) : std::make_shared<Diagnostics>();
}

void App::check() { state_->schedule.check(); }

void App::start() {
  load_assets();
  state_->schedule.start();
}

const TickReport& App::tick() {
  load_assets();
  return state_->schedule.tick();
}

std::vector<SystemInfo> App::schedule() { return state_->schedule.describe(); }

std::vector<host::SystemDetails> host::schedule_details(const App& app) {
  return detail::AppState::of(app).schedule.details();
}

void host::parallel_for(App& app, std::size_t jobs, const std::function<void(std::size_t)>& job) {
  detail::AppState::of(app).schedule.parallel_for(jobs, job);
}

void host::run_as(App& app, Format format) {
  detail::WorldCore& core = detail::AppState::of(app).core;
  if (core.format_1 && format != Format::v1) core.events.number_format_1_events();
  core.format_1 = format == Format::v1;
}

void host::keep_loaded(App& app, std::shared_ptr<const void> code) {
  detail::AppState::of(app).core.registry.code = std::move(code);
}

void host::set_secret(App& app, const WorldSecret& secret) {
  detail::AppState::of(app).core.secret = secret;
}

WorldSecret host::secret_of(const App& app) { return detail::AppState::of(app).core.secret; }

void host::order_if_known(App& app, std::string_view first, std::string_view then) {
  detail::AppState::of(app).system_registry.add({std::string(first), std::string(then), true});
}

void App::set_enabled(std::string_view system, bool enabled) {
  state_->core.mutations.require_unlocked();
  state_->system_registry.system(system).enabled = enabled;
}

}  // namespace orrery
