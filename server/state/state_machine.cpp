#include "state/state_machine.hpp"

#include <orrery/host/checksum.hpp>
#include <orrery/host/inputs.hpp>
#include <random>

#include "base/memory.hpp"
#include "state/apply_write.hpp"
#include "state/checksum.hpp"

namespace orrery::server {
namespace {

template <class... Case>
struct Overloaded : Case... {
  using Case::operator()...;
};

/// Returns nothing while any of the receipts waits.
std::optional<std::vector<Verdict>> all_verdicts(std::span<const Receipt> receipts) {
  // Readers go in order, so the last input is the likeliest to wait.
  if (!receipts.empty() && !receipts.back().verdict()) return std::nullopt;
  std::vector<Verdict> verdicts;
  verdicts.reserve(receipts.size());
  for (const Receipt& receipt : receipts) {
    std::optional<Verdict> verdict = receipt.verdict();
    if (!verdict) return std::nullopt;
    verdicts.push_back(*std::move(verdict));
  }
  return verdicts;
}

}  // namespace

std::uint64_t random_id() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>(1)(entropy);
}

/// Gathers what game code throws, for the next commit.
class StateMachine::FailureCollector final : public Diagnostics {
 public:
  void on_failure(const Failure& failure) override {
    auto found = std::ranges::find_if(collected, [&](const Commit::Failures& known) {
      return known.source == failure.source && known.name == failure.name;
    });
    if (found == collected.end()) {
      found = collected.insert(
          found, {failure.source, std::string(failure.name), std::string(failure.message)});
    }
    ++found->count;
  }

  std::vector<Commit::Failures> collected;
};

StateMachine::StateMachine(std::unique_ptr<Game> game, const Limits& limits,
                           RequestIds::Services id_services)
    : game_(std::move(game)),
      failures_(std::make_shared<FailureCollector>()),
      stamp_{.timeline = random_id(), .schema_version = 1},
      recorder_(std::make_unique<ChangeRecorder>(game_->app.world(), stamp_,
                                                 std::chrono::seconds(limits.history_seconds),
                                                 Time::clock::now)),
      catalog_(std::make_shared<const Catalog>(world())),
      request_ids_(limits, std::move(id_services)) {
  players_.observe(game_->app);
}

Commit StateMachine::start(const AssetFiles& asset_files, WallTime wall_time) {
  game_->set_wall_time(wall_time);
  game_->take_assets(asset_files, {});
  game_->parse_assets();
  game_->app.set_diagnostics(failures_);
  game_->app.start();
  messaging_.take_name(world().name());
  Commit commit = next_revision(present_config());
  tick_revision_ = stamp_.revision;
  return commit;
}

Commit StateMachine::restore(const Checkpoint& checkpoint, const OpenImage& open,
                             std::unique_ptr<Game> game, host::Format format, WallTime wall_time) {
  format_ = format;
  request_ids_.restore(checkpoint.requests);
  pending_emits_.clear();
  for (PendingEmit emit : checkpoint.pending_emits) {
    // Each of these made a revision before the checkpoint, so no later write can have the same id.
    emit.write = pending_emits_.size() + 1;
    request_ids_.open(emit.request_id, emit.fingerprint, emit.write);
    pending_emits_.push_back(std::move(emit));
  }
  const std::uint64_t timeline = std::exchange(stamp_, checkpoint.stamp).timeline;
  set_timeline(timeline);
  history_ = checkpoint.history;
  tick_revision_ = checkpoint.tick_revision;
  input_crashes_ = checkpoint.input_crashes;
  players_.restore(checkpoint.players);
  messaging_.restore(checkpoint.messaging);
  if (!game) game_->config.assets = checkpoint.config.assets;
  std::vector<std::string> notes = load(std::move(game), open, wall_time);
  note_asset_changes(checkpoint.config.assets, game_->config.assets, notes);
  return {.record = {stamp_, present_config()}, .changes = {stamp_}, .notes = std::move(notes)};
}

Commit StateMachine::apply(Command command, host::Format format) {
  const FailStopScope fail_stop;
  host::run_as(game_->app, format_ = format);
  return std::visit([this](auto& specific) { return execute(specific); }, command);
}

Commit StateMachine::execute(const TickCommand& tick) {
  const Activity::Scope under_way(activity_, Activity::Kind::tick, stamp_);
  game_->set_wall_time(tick.wall_time);
  input_crashes_.fail_refused_types(game_->app);
  input_crashes_.fail_suspended_senders(game_->app);
  const TickReport* report = nullptr;
  host::Checksum writes = run_checked([&] { report = &game_->app.tick(); });
  ++stamp_.tick;
  messaging_.end_tick(game_->app);
  players_.end_tick(game_->app, stamp_);
  Commit commit = next_revision(Record::Tick{tick.checksum_slices});
  commit.record.wall_time = tick.wall_time;
  commit.report = report;
  tick_revision_ = stamp_.revision;
  set_checksum(commit, std::move(writes));
  if (format_ == host::Format::v1) {
    commit.record.checksum = format_1_checksum(game_->app, tick.checksum_slices);
  }
  complete_emits(commit);
  return commit;
}

host::Checksum StateMachine::run_checked(const std::function<void()>& change) {
  if (checksums_ && format_ != host::Format::v1)
    return host::checksum_of_changes(game_->app, change);
  change();
  return {};
}

void StateMachine::complete_emits(Commit& commit) {
  std::vector<Receipt> receipts = std::exchange(receipts_, {});
  std::size_t first = 0;
  for (PendingEmit& emit : std::exchange(pending_emits_, {})) {
    const auto own = std::span(receipts).subspan(first, emit.inputs);
    first += emit.inputs;
    std::optional<std::vector<Verdict>> verdicts = all_verdicts(own);
    if (!verdicts) {
      std::ranges::move(own, std::back_inserter(receipts_));
      pending_emits_.push_back(std::move(emit));
      continue;
    }
    Outcome outcome{.verdicts = *std::move(verdicts), .layout = std::move(emit.layout)};
    if (checksums_) commit.record.checksum = checksum_of(outcome, commit.record.checksum);
    complete(commit, emit.write, emit.request_id, std::move(outcome));
  }
}

Commit StateMachine::execute(const WriteCommand& command) {
  const Write& write = command.write;
  const Activity::Scope under_way(activity_, Activity::Kind::write, stamp_);
  Outcome outcome;
  host::Checksum writes = run_checked([&] {
    outcome = perform(write.action);
    // Observers' reactions belong to this revision, or a paused world would never show them.
    game_->app.world().flush();
  });
  Commit commit = next_revision(write.request);
  set_checksum(commit, std::move(writes));
  commit.record.checksum = checksum_of(outcome, commit.record.checksum + world().size());

  const WriteId id = stamp_.revision;
  request_ids_.open(write.request_id, write.fingerprint, id);
  if (const auto* emit = std::get_if<EmitWrite>(&write.action)) {
    const auto inputs = static_cast<std::uint32_t>(emit->inputs.size());
    pending_emits_.push_back(
        {inputs, emit->layout, emit->skip_verdicts ? "" : write.request_id, write.fingerprint, id});
    if (!emit->skip_verdicts) return commit;
  }
  complete(commit, id, write.request_id, std::move(outcome));
  return commit;
}

Commit StateMachine::execute(MigrateCommand& migration) {
  std::vector<std::string> notes;
  if (migration.game) {
    host::BorrowedImage own;
    if (migration.image == nullptr) own = borrow_image();
    const host::BorrowedImage& image = migration.image == nullptr ? own : *migration.image;
    const Assets before = game_->config.assets;
    notes = load(
        std::move(migration.game), [&] { return host::stream_of(image); }, migration.wall_time);
    note_asset_changes(before, game_->config.assets, notes);
  }
  input_crashes_ = {.last_blamed = input_crashes_.last_blamed};
  messaging_.take_name(world().name());
  ++stamp_.schema_version;
  Commit commit = next_revision(present_config());
  commit.record.wall_time = game_->wall_time;
  if (checksums_) {
    commit.record.checksum = format_ == host::Format::v1 ? format_1_checksum(game_->app, 1)
                                                         : host::checksum_of_world(game_->app);
  }
  commit.notes = std::move(notes);
  return commit;
}

Commit StateMachine::execute(const BlameCommand& command) {
  const Blame& blame = command.blame;
  const bool found = host::has_input(game_->app, blame.input());
  std::vector<std::string> accounts = players_.accounts_failed_by(
      [&] { host::fail_input(game_->app, blame.input(), blame.reason); });
  if (accounts.empty()) accounts = players_.controllers_of(blame.sender);
  input_crashes_.count(blame, accounts);
  Commit commit = next_revision(std::make_shared<const Blame>(blame));
  commit.record.checksum = found ? 1 : 0;
  return commit;
}

Commit StateMachine::execute(const PlayersCommand& command) {
  const Activity::Scope under_way(activity_, Activity::Kind::write, stamp_);
  host::Checksum writes = run_checked([&] { players_.apply(game_->app, *command.batch); });
  Commit commit = next_revision(command.batch);
  set_checksum(commit, std::move(writes));
  return commit;
}

Commit StateMachine::execute(const MessagesCommand& command) {
  const Activity::Scope under_way(activity_, Activity::Kind::write, stamp_);
  host::Checksum writes = run_checked([&] { messaging_.apply(game_->app, *command.batch); });
  Commit commit = next_revision(command.batch);
  set_checksum(commit, std::move(writes));
  return commit;
}

Commit StateMachine::execute(const EpochCommand& command) {
  stamp_.timeline = command.timeline;
  history_.epoch = command.epoch;
  return next_revision(Record::Epoch{command.epoch});
}

Outcome StateMachine::perform(const Write::Action& action) {
  App& app = game_->app;
  World& world = app.world();
  Outcome outcome;
  const Overloaded cases{
      [&](const SpawnWrite& spawn) { outcome.spawned = apply_spawn(world, spawn); },
      [&](const DespawnWrite& despawn) { outcome.despawned = apply_despawn(world, despawn); },
      [&](const UpdateWrite& update) { apply_update(world, update); },
      [&](const EmitWrite& emit) {
        for (const Input& input : emit.inputs) {
          receipts_.push_back(world.emit_tracked(input.value, input.sender));
        }
      },
      [&](const Schema& schema) { world.define(schema); },
      [&](const EnableSystemWrite& change) { app.set_enabled(change.system, change.enabled); },
      [&](const AllowInputWrite& allow) { input_crashes_.allow(allow.type, allow.sender); },
      [&](const CancelTimerWrite& cancel) { apply_cancel(world, cancel); },
      [&](const PushAssetWrite& push) { game_->push_asset(push); }};
  std::visit(cases, action);
  return outcome;
}

void StateMachine::complete(Commit& commit, WriteId write, const std::string& request_id,
                            Outcome outcome) {
  outcome.stamp = stamp_;
  commit.completions.push_back({write, std::make_shared<const Outcome>(std::move(outcome))});
  if (request_id.empty()) return;
  request_ids_.complete(request_id, *commit.completions.back().outcome);
  commit.record.request_time = request_ids_.now();
}

std::size_t StateMachine::estimate_image_bytes() const {
  return host::estimate_image_bytes(game_->app);
}

Checkpoint StateMachine::save(host::Image& image) const {
  host::save_image(game_->app, all_receipts(), image);
  return {stamp_,         tick_revision_,  game_->config, request_ids_.save(), pending_emits_,
          input_crashes_, players_.save(), history_,      messaging_.save()};
}

std::vector<Receipt> StateMachine::all_receipts() const {
  std::vector<Receipt> all = receipts_;
  std::ranges::move(players_.receipts(), std::back_inserter(all));
  std::ranges::copy(messaging_.receipts(), std::back_inserter(all));
  return all;
}

std::vector<std::string> StateMachine::load(std::unique_ptr<Game> game, const OpenImage& open,
                                            WallTime wall_time) {
  Game& target = game ? *game : *game_;
  const Activity::Scope under_way(activity_, Activity::Kind::migration, stamp_,
                                  digest_of_builds(target.config) + target.asset_files_digest);
  target.parse_assets();
  target.set_wall_time(wall_time);
  App& app = target.app;
  host::set_secret(app, secret());
  app.set_diagnostics(failures_);
  host::run_as(app, format_);
  // The recorder moves over before the upgrade steps run, so that streams hear of their changes.
  std::unique_ptr<ChangeRecorder> recorder;
  host::Restored restored = host::restore_image(app, open, [&] {
    if (game) recorder = std::make_unique<ChangeRecorder>(*recorder_, app.world());
  });
  app.start();
  std::uint64_t inputs = 0;
  for (const PendingEmit& emit : pending_emits_) inputs += emit.inputs;
  if (inputs + players_.receipt_count() + messaging_.receipt_count() != restored.receipts.size()) {
    throw std::runtime_error("its inputs do not match its calls");
  }

  const std::span<const Receipt> receipts = restored.receipts;
  receipts_.assign(receipts.begin(), receipts.first(inputs).end());
  players_.adopt_receipts(receipts.subspan(inputs));
  messaging_.adopt_receipts(receipts.last(messaging_.receipt_count()));
  if (game) {
    players_.observe(app);
    for (const Type* type : world().types()) retired_types_.push_back(type->shared_from_this());
    game_ = std::move(game);
    recorder_ = std::move(recorder);
  }
  catalog_ = std::make_shared<const Catalog>(world(), catalog()->generation() + 1);
  return std::move(restored.notes);
}

Commit StateMachine::next_revision(decltype(Record::cause) cause) {
  ++stamp_.revision;
  history_.extend_to(stamp_);
  if (!catalog()->is_current(world())) {
    ++stamp_.schema_version;
    catalog_ = std::make_shared<const Catalog>(world(), catalog()->generation());
  }
  return {.record = {.stamp = stamp_, .cause = std::move(cause), .format = format_},
          .changes = recorder_->take(),
          .failures = std::exchange(failures_->collected, {}),
          .players = players_.take_report(),
          .messages = messaging_.take_report()};
}

Record::Migration StateMachine::present_config() const {
  return std::make_shared<const SimulationConfig>(game_->config);
}

}  // namespace orrery::server
