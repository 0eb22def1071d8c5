#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>

#include "image/answer_hints.hpp"
#include "image/group_image.hpp"
#include "image/message_image.hpp"
#include "image/query_cursors.hpp"
#include "image/storage_restorer.hpp"
#include "image/timer_image.hpp"
#include "schema/component_ref_fields.hpp"
#include "schema/errors.hpp"
#include "schema/fields.hpp"
#include "storage/uniqueness.hpp"
#include "world/game_code_scope.hpp"

namespace orrery::detail {
namespace {

using Versions = std::map<std::string, std::string>;

bool fits(Command::Op op, Kind kind, bool has_value) {
  const bool component = kind == Kind::component || kind == Kind::sparse_component;
  if (op == Command::Op::spawn || op == Command::Op::set) return component && has_value;
  if (op == Command::Op::remove) return component || kind == Kind::relation;
  return kind == Kind::relation && (op == Command::Op::unrelate || has_value);
}

/// Reads an image into an app, section by section, in the order in which save.cpp writes it.
class Restorer {
 public:
  Restorer(AppState& state, host::ImageStream stream)
      : state_(state), core_(state.core), in_(std::move(stream)) {}

  host::Restored restore() {
    state_.schedule.check();
    const double tick_rate = restore_counts();
    restore_plugins();
    const MigrationHints hints = hints_with_answers(state_);
    Migration migration(core_, hints, in_.format(), read_types());
    QueryCursorRestorer cursors(state_, in_, migration, versions_);
    StorageRestorer storage(state_, in_, migration);
    core_.storage.indexes.deferred = true;
    storage.restore_entities();
    restore_verdicts();
    for (const TypeMapping& mapping : migration.mappings()) {
      const Type* const type = mapping.target;
      if (type != nullptr && is_message(*type)) core_.events.of(*type).writable().clear();
    }
    for (const TypeMapping& mapping : migration.mappings()) {
      const Kind kind = mapping.stored.kind;
      if (kind == Kind::sparse_component) storage.restore_sparse(mapping);
      if (kind == Kind::relation) storage.restore_links(mapping);
      if (kind == Kind::resource) storage.restore_resource(mapping);
      if (kind == Kind::event || kind == Kind::input) restore_events(migration, mapping);
    }
    core_.storage.indexes.rebuild();
    core_.mutations.observer_queue().clear();
    for (std::size_t left = in_.count(25); left > 0; --left) restore_command(migration, storage);
    if (in_.format() != host::Format::v1) {
      restore_timers(core_, in_, migration, tick_rate);
      restore_messages(core_, in_, migration);
    }
    for (std::size_t left = in_.count(25); left > 0; --left) restore_system(migration);
    if (!core_.format_1) core_.events.number_format_1_events();
    host::Restored restored{take_receipts(), migration.finish()};
    std::ranges::move(cursors.finish(storage.tracked()), std::back_inserter(restored.notes));
    note_waiting_timers(core_, restored.notes);
    for (std::size_t left = in_.count(4); left > 0; --left) {
      restored.notes.push_back("the observer " + quote(in_.text()) + " is gone, since it " +
                               "subscribed while the world ran; subscribe in the build function");
    }
    for (std::size_t left = in_.format() == host::Format::v1 ? 0 : in_.count(8); left > 0; --left) {
      core_.observers.restore_unsubscribed({in_.text(), in_.get<std::uint32_t>()});
    }
    require_well_formed(in_.at_end(), "it goes on after its end");
    return restored;
  }

  /// The versions of the plugins that last ran the world.
  [[nodiscard]] const Versions& versions() const { return versions_; }

 private:
  /// Returns the tick rate that the image ran at.
  double restore_counts() {
    const auto tick = in_.get<std::uint64_t>();
    const auto rate = in_.get<double>();
    state_.schedule.resume_at(tick, rate, {in_.get<std::uint64_t>(), in_.get<double>()});
    EventCounts& events = core_.events.counts();
    for (std::uint64_t* count :
         {&events.emitted, &events.cancelled, &events.dropped, &core_.mutations.playback().skipped,
          &core_.reporter.observer_failures}) {
      *count = in_.get<std::uint64_t>();
    }
    core_.storage.clock.skip_to(in_.get<std::uint32_t>());
    if (in_.format() == host::Format::v1) return rate;
    core_.placeholders_used = in_.get<std::uint64_t>();
    core_.tick.wall_time = in_.get<double>();
    require_well_formed(std::isfinite(core_.tick.wall_time), "its wall time is not finite");
    core_.secret = in_.get<WorldSecret>();
    return rate;
  }

  void restore_plugins() {
    for (std::size_t left = in_.count(8); left > 0; --left) {
      std::string name = in_.text();
      versions_[std::move(name)] = in_.text();
    }
    Versions absent = versions_;
    for (const PluginState& plugin : state_.plugins) {
      if (absent.erase(plugin.name) != 0 || !plugin.spawned_in_build) continue;
      throw failed_precondition("the plugin " + plugin.name +
                                " spawns in its build function, so it cannot " +
                                "join a world that exists; spawn in a start-up system");
    }
    for (const auto& [name, version] : absent) state_.plugins.push_back({name, version, false});
    for (const auto& system : state_.system_registry.systems()) {
      const bool started = system->plugin.empty() || versions_.contains(system->plugin);
      if (started && is_startup(system->phase)) system->finish_startup();
    }
  }

  std::vector<StoredType> read_types() {
    std::vector<StoredType> types;
    for (std::size_t left = in_.count(19); left > 0; --left) {
      types.push_back({in_.schema(), in_.text(), in_.flag()});
    }
    return types;
  }

  void restore_events(Migration& migration, const TypeMapping& mapping) {
    EventQueue* const queue =
        mapping.target == nullptr ? nullptr : &core_.events.of(*mapping.target);
    while (const std::size_t rows = in_.count(5)) {
      const auto outcomes = in_.array<Verdict::Outcome>(rows);
      const Column reasons = in_.column(FieldType::string, rows);
      const std::vector<EventOrigin> origins = read_origins(rows);
      const auto numbers = in_.format() == host::Format::v1 ? std::vector<std::uint32_t>(rows)
                                                            : in_.array<std::uint32_t>(rows);
      const std::optional<Patch> patch = migration.read(in_, mapping, rows);
      for (std::size_t row = 0; patch && row < rows; ++row) {
        EventBatch& batch = queue->readable();
        batch.push(value_in(*patch, row).record(), origins[row], receipt_for(numbers[row]));
        if (outcomes[row] == Verdict::Outcome{}) continue;
        batch.reject(batch.size() - 1, outcomes[row], reasons.as<std::string>()[row]);
      }
    }
    if (queue != nullptr) queue->skip_all();
    while (const std::size_t rows = in_.count(4)) {
      const std::vector<EventOrigin> origins = read_origins(rows);
      const auto numbers = in_.array<std::uint32_t>(rows);
      const std::optional<Patch> patch = migration.read(in_, mapping, rows);
      for (std::size_t row = 0; patch && row < rows; ++row) {
        queue->writable().push(value_in(*patch, row).record(), origins[row],
                               receipt_for(numbers[row]));
      }
    }
  }

  std::vector<EventOrigin> read_origins(std::size_t rows) {
    std::vector<EventOrigin> origins(rows);
    if (in_.format() == host::Format::v1) return origins;
    for (EventOrigin& origin : origins) origin.sender = in_.get<Entity>();
    for (EventOrigin& origin : origins) origin.cause = in_.get<Entity>();
    for (EventOrigin& origin : origins) origin.arrival = in_.get<std::uint64_t>();
    for (EventOrigin& origin : origins) origin.timer = in_.get<TimerId>();
    return origins;
  }

  void restore_verdicts() {
    receipts_.resize(in_.count(4));
    if (in_.format() == host::Format::v1) return;
    for (std::shared_ptr<ReceiptState>& receipt : receipts_) {
      const auto outcome = in_.get<Verdict::Outcome>();
      require_well_formed(outcome <= Verdict::Outcome::invalid, "a verdict is of no known kind");
      if (outcome == Verdict::Outcome{}) continue;
      Verdict verdict{outcome, in_.text()};
      if (in_.flag()) verdict.reply = read_reply();
      receipt = std::make_shared<ReceiptState>();
      receipt->complete(std::move(verdict));
    }
  }

  Value read_reply() {
    TypeDefinition definition{{in_.text(), Kind::event, in_.fields()}};
    definition.struct_layout =
        natural_struct_layout(flattened(definition.schema.fields), Kind::event);
    const auto type =
        std::make_shared<const Type>(definition, std::numeric_limits<std::uint32_t>::max(), "");
    Value reply(*type);
    for (std::size_t i = 0; i < type->fields().size(); ++i) {
      reply.set(i, in_.column(type->fields()[i].shape, 1).at(0));
    }
    return reply;
  }

  /// Makes the receipt for a stored receipt number: 0 means no receipt, 1 means a receipt that the
  /// host did not hold, and 2 + i means the host's i-th receipt.
  std::shared_ptr<ReceiptState> receipt_for(std::uint32_t number) {
    if (number == 0) return nullptr;
    auto receipt = std::make_shared<ReceiptState>();
    require_well_formed(number - 1 <= receipts_.size(), "an event has an unknown receipt");
    if (number > 1) receipts_[number - 2] = receipt;
    return receipt;
  }

  std::vector<Receipt> take_receipts() {
    std::vector<Receipt> receipts;
    for (std::shared_ptr<ReceiptState>& state : receipts_) {
      if (!state) {
        // The migration discarded the receipt's event, so the receipt completes as unread.
        state = std::make_shared<ReceiptState>();
        state->complete({});
      }
      receipts.emplace_back(std::move(state));
    }
    return receipts;
  }

  void restore_command(Migration& migration, StorageRestorer& storage) {
    const auto observer = std::make_shared<const std::string>(in_.text());
    const Command command{
        .op = in_.get<Command::Op>(), .entity = in_.get<Entity>(), .target = in_.get<Entity>()};
    require_well_formed(command.op <= Command::Op::unrelate, "a command is of no known kind");
    if (command.op == Command::Op::spawn) storage.claim(command.entity);
    std::forward_list<Patch> patches;
    std::forward_list<Value> values;
    std::vector<ComponentRef> refs;
    for (std::size_t left = in_.count(5); left > 0; --left) {
      const TypeMapping& mapping = migration.mapping(in_);
      const bool has_value = in_.flag();
      require_well_formed(fits(command.op, mapping.stored.kind, has_value),
                          "a command has a type that does not fit it");
      if (!has_value) {
        if (mapping.target != nullptr) refs.push_back({.type = mapping.target});
        if (Value* const removed = value_when_queued(mapping, command.entity))
          *removed = Value(*mapping.target);
        continue;
      }
      const auto given = in_.array<std::uint8_t>(mapping.columns.size());
      Value* const before = value_when_queued(mapping, command.entity);
      const bool has_all = std::ranges::count(given, 0) == 0;
      std::optional<Patch> patch =
          migration.read(in_, mapping, 1, {given, has_all ? nullptr : before});
      if (!patch) continue;
      const bool whole = has_all || is_relation(*mapping.target);
      refs.push_back(
          whole ? ref_to_record(*mapping.target, values.emplace_front(value_in(*patch, 0)).record())
                : ref_to_patch(patches.emplace_front(*std::move(patch))));
      if (before != nullptr) assign_to_record(before->record(), refs.back());
    }
    if (refs.empty() && command.op >= Command::Op::remove) return;
    core_.mutations.observer_queue().of(observer).push(command, refs);
  }

  /// Returns the component as the commands so far will leave it, or null if that is not needed. A
  /// command may set one element of an array that has become a single field, and must keep the
  /// rest.
  Value* value_when_queued(const TypeMapping& mapping, Entity entity) {
    const Type* const type = mapping.target;
    if (type == nullptr || !is_component(*type) || !mapping.fields->joins()) return nullptr;
    const auto [value, first] = queued_values_.try_emplace({entity, type->id()}, *type);
    if (first && state_.world.has(entity, *type)) value->second = state_.world.get(entity, *type);
    return &value->second;
  }

  /// A handler has the name of its type, and so follows a rename of the type.
  [[nodiscard]] System* find_system(const Migration& migration, const std::string& name) const {
    if (System* const found = state_.system_registry.find(name)) return found;
    for (const TypeMapping& mapping : migration.mappings()) {
      if (mapping.stored.name != name || mapping.target == nullptr) continue;
      System* const renamed = state_.system_registry.find(mapping.target->name());
      if (renamed != nullptr && renamed->handled != nullptr) return renamed;
    }
    return nullptr;
  }

  void restore_system(const Migration& migration) {
    System dummy(state_.system_registry, state_.world);
    System* const found = find_system(migration, in_.text());
    System& system = found == nullptr ? dummy : *found;
    system.enabled = in_.flag();
    system.failures = in_.get<std::uint64_t>();
    system.last_failure = in_.text();
    const auto seen = in_.get<std::uint32_t>();
    if (system.cursor) *system.cursor = seen;
    auto readers = system.signature.event_readers;
    for (std::size_t left = in_.count(12); left > 0; --left) {
      const Type* const type = migration.mapping(in_).target;
      const auto unread = in_.get<std::uint64_t>();
      const auto reader = std::ranges::find(
          readers, type, [](const auto& candidate) { return &candidate->queue->type(); });
      if (reader == readers.end()) continue;
      (*reader)->queue->set_unread(**reader, unread);
      readers.erase(reader);
    }
  }

  AppState& state_;
  WorldCore& core_;
  ImageReader in_;
  Versions versions_;
  std::vector<std::shared_ptr<ReceiptState>> receipts_;
  std::map<std::pair<Entity, std::uint32_t>, Value> queued_values_;
};

void run_upgrade_steps(AppState& state, const PluginState& plugin, const Upgrade& upgrade) {
  const SystemRegistry::RunningScope running(state.system_registry);
  const GameCodeScope game_code(GameCodeScope::Kind::upgrade_step, plugin.name, plugin.version);
  state.schedule.read_wall_time();
  try {
    for (const auto& step : plugin.upgrade_steps) step(state.world, upgrade);
    state.world.flush();
  } catch (...) {
    throw failed_precondition("the upgrade step of the plugin " + plugin.name + " from version " +
                              quote(upgrade.from_version()) +
                              " threw: " + current_exception_message());
  }
}

}  // namespace
}  // namespace orrery::detail

namespace orrery::host {

using namespace detail;

bool has_upgrade_steps(const App& app, std::string_view plugin) {
  return std::ranges::any_of(AppState::of(app).plugins, [&](const PluginState& state) {
    return state.name == plugin && !state.upgrade_steps.empty();
  });
}

void mark_new_build(App& app, std::string_view plugin) {
  for (PluginState& state : AppState::of(app).plugins) state.new_build |= state.name == plugin;
}

WorldMemory::WorldMemory(std::size_t entities, std::size_t chunk_memory_bytes) {
  entity_index.reserve(entities * sizeof(EntitySlot));
  chunks.reserve(chunk_memory_bytes);
  chunks.extend(chunk_memory_bytes);
}

void give_memory(App& app, WorldMemory memory) {
  Storage& storage = AppState::of(app).core.storage;
  storage.entities.adopt(std::move(memory.entity_index));
  storage.archetypes.adopt(std::move(memory.chunks));
}

Restored restore_image(App& app, const std::function<ImageStream()>& open,
                       const std::function<void()>& before_upgrades) {
  AppState& state = AppState::of(app);
  if (state.core.tick.number != 0)
    throw failed_precondition("an app that has ticked cannot be restored");
  Restorer restorer(state, open());
  Restored restored = restorer.restore();
  before_upgrades();

  std::optional<App> old;
  const auto old_world = [&]() -> const World& {
    if (!old) {
      old.emplace(AppOptions{.workers = 1, .world = state.core.options});
      AppState::of(*old).core.registry.layouts_from = &state.core.registry;
      Restorer(AppState::of(*old), open()).restore();
    }
    return old->world();
  };
  for (const PluginState& plugin : state.plugins) {
    const auto last = restorer.versions().find(plugin.name);
    if (last == restorer.versions().end() || last->second == plugin.version) continue;
    if (plugin.upgrade_steps.empty()) continue;
    run_upgrade_steps(state, plugin, {last->second, old_world});
    restored.notes.push_back(plugin.name + ": upgraded from version " + quote(last->second) +
                             " to " + quote(plugin.version));
  }
  const Storage& storage = state.core.storage;
  for (const auto& index : storage.indexes.all()) require_no_duplicates(storage, *index);
  return restored;
}

}  // namespace orrery::host
