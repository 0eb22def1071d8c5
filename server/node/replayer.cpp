#include "node/replayer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <orrery/host/quote.hpp>
#include <system_error>
#include "base/log.hpp"
#include "journal/framing.hpp"
#include "journal/manifest.hpp"
#include "state/game_logger.hpp"

namespace orrery::server {
namespace {

std::string seconds_since(Time start) {
  return fmt::format("{:.4f}", std::chrono::duration<double>(Time::clock::now() - start).count());
}

/// Returns how a replayed commit differs from its record, if it does.
std::optional<std::string> describe_difference(const Commit& commit, const Record& record) {
  if (commit.record.checksum == record.checksum) return std::nullopt;
  const host::Checksum::Writer* const writer = commit.writes.first_difference(record.writer_tags);
  if (writer == nullptr) return "it did not come out as it first did";
  using Kind = host::Checksum::Writer::Kind;
  return fmt::format("the {} {} did not {} what it first did",
                     writer->kind == Kind::observer  ? "observer"
                     : writer->kind == Kind::handler ? "handler"
                                                     : "system",
                     host::quote(writer->name), writer->kind == Kind::commands ? "queue" : "write");
}

}  // namespace

Replayer::Replayer(const Settings& settings, Disk& disk, StateMachine& state,
                   const WireCodec& codec, Publish publish, LoadBuild load_build)
    : settings_(settings),
      disk_(disk),
      state_(state),
      codec_(codec),
      publish_(std::move(publish)),
      timeline_(state.stamp().timeline),
      builds_(settings, disk, state.game(), std::move(load_build)),
      configured_digest_(digest_of_builds(state.game().config) + asset_files().digest()) {}

void Replayer::replay_to_end() {
  restore(std::nullopt);
  replay(std::nullopt);
  if (state_.stamp().revision < damaged_revision_ && !settings_.accept_divergence) {
    throw CorruptionError(
        fmt::format("the journal ends at revision {}, but {} is damaged and shows that there was "
                    "more; put back a copy of it, or move it away to go on without the rest",
                    state_.stamp().revision, disk_.path_of(*damaged_.rbegin())));
  }
}

std::optional<Commit> Replayer::migrate_to_configured() try {
  if (recorded_ == builds_.configured(recorded_)) return std::nullopt;
  stayed_ = stays_ && state_.game().config == recorded_;
  if (stayed_) return std::nullopt;
  if (migrated_early_) return state_.apply(MigrateCommand{});
  std::optional<game_logger::Mute> mute(std::in_place);
  std::unique_ptr<Game> game = builds_.configured_game(recorded_);
  mute.reset();
  return state_.apply(MigrateCommand{.game = std::move(game), .wall_time = wall_time_now()});
} catch (const host::DataLoss& loss) {
  throw std::runtime_error(with_way_out(loss));
}

void Replayer::replay_to_tick(std::uint64_t tick) {
  while (true) {
    try {
      restore(tick);
      replay(tick);
      if (upgraded_early() && builds_.reject_stand_ins("it has run an upgrade step")) continue;
      break;
    } catch (const CorruptionError&) {
      throw;
    } catch (const std::runtime_error& error) {
      if (!builds_.reject_stand_ins(error.what())) throw;
    }
  }
  builds_.freeze_stand_ins();
  if (state_.stamp().tick == tick) return;
  throw std::runtime_error(fmt::format("cannot replay to tick {}: the journal ends at tick {}",
                                       tick, state_.stamp().tick));
}

Status Replayer::step() try {
  std::size_t writes = 0;
  while (peek(writes) != nullptr && !peek(writes)->is<Record::Tick>()) ++writes;
  if (peek(writes) == nullptr) {
    return {Code::out_of_range,
            fmt::format("the journal holds no tick after {}", state_.stamp().tick)};
  }
  for (std::size_t left = writes + 1; left > 0; --left) play_next();
  return {};
} catch (const std::runtime_error& error) {
  return {Code::failed_precondition, error.what()};
}

std::unique_ptr<SnapshotFile> Replayer::read_snapshot(std::optional<std::uint64_t> tick) {
  require_files_match_manifest(disk_);
  const DirectoryListing listing(disk_);
  for (const SnapshotInfo& info : listing.snapshots) {
    if (tick && info.stamp.tick > *tick) continue;
    log::write(log::Level::info, "restoring", {{"file", disk_.path_of(info.name)}});
    try {
      auto file = std::make_unique<SnapshotFile>(disk_, info);
      // A snapshot of the target tick is too late if it includes writes that followed the tick.
      if (info.stamp.tick == tick && file->checkpoint().tick_revision != info.stamp.revision)
        continue;
      snapshot_ = {file->checkpoint().stamp, info.name, info.bytes};
      return file;
    } catch (const CorruptionError& error) {
      skip_damaged(info, error);
    } catch (const std::system_error& error) {
      skip_damaged(info, error);
    }
  }
  if (tick && damaged_.empty() && !listing.snapshots.empty()) {
    throw std::runtime_error(fmt::format(
        "cannot replay to tick {}: the oldest snapshot follows tick {}; see snapshots_kept", *tick,
        listing.snapshots.back().stamp.tick));
  }
  throw CorruptionError(fmt::format("{} has no {}snapshot to start from", disk_.path_of(""),
                                    damaged_.empty() ? "" : "undamaged "));
}

void Replayer::skip_damaged(const SnapshotInfo& info, const std::exception& why) {
  log::write(log::Level::warn, "a snapshot is damaged, so the one before it is used",
             {{"error", why.what()}});
  damaged_.insert(info.name);
  damaged_revision_ = std::max(damaged_revision_, info.stamp.revision);
}

void Replayer::restore(std::optional<std::uint64_t> tick) {
  const Time start = Time::clock::now();
  const std::unique_ptr<SnapshotFile> file = read_snapshot(tick);
  const Checkpoint& checkpoint = file->checkpoint();
  recorded_ = checkpoint.config;
  journal_.emplace(disk_, checkpoint.stamp.revision);
  lookahead_.clear();
  // Reading ahead may find damage, which is no fault of the snapshot.
  const Record* const next = checkpoint.stamp.tick == tick ? nullptr : peek();
  try {
    publish_(restore_before(next, *file));
  } catch (const AssetError&) {
    throw;
  } catch (const host::DataLoss& loss) {
    throw std::runtime_error(
        fmt::format("cannot restore {}: {}", disk_.path_of(snapshot_.name), with_way_out(loss)));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("cannot restore {}: {}", disk_.path_of(snapshot_.name), error.what()));
  }
  log::write(log::Level::info, "restored",
             {{"tick", std::to_string(checkpoint.stamp.tick)},
              {"entities", std::to_string(state_.world().size())},
              {"seconds", seconds_since(start)}});
}

Commit Replayer::restore_before(const Record* next, const SnapshotFile& file) {
  std::optional<game_logger::Mute> mute(std::in_place);
  std::unique_ptr<Game> game = game_to_restore(next);
  WallTime wall_time{};
  if (migrated_early_ && next == nullptr) {
    // This migration is new history.
    mute.reset();
    wall_time = wall_time_now();
  } else if (migrated_early_) {
    wall_time = next->wall_time;
  }
  if (next != nullptr && next->secret) state_.set_secret(*next->secret);
  return state_.restore(
      file.checkpoint(), [&] { return file.open_image(); }, std::move(game),
      next == nullptr ? host::Format::current : next->format, wall_time);
}

// If a migration comes next, the snapshot's own builds are not needed. So after a clean stop, no
// old code runs.
std::unique_ptr<Game> Replayer::game_to_restore(const Record* next) {
  migrated_early_ =
      next == nullptr ? !settings_.replay_to && !stays_ : next->is<Record::Migration>();
  if (migrated_early_ && next != nullptr) return game_after(*next);
  if (migrated_early_) {
    return recorded_ == builds_.configured(recorded_) ? nullptr
                                                      : builds_.configured_game(recorded_);
  }
  if (!settings_.replay_to && builds_.is_configured_but_for_assets(recorded_)) return nullptr;
  return builds_.game_for(recorded_, recorded_);
}

std::unique_ptr<Game> Replayer::game_after(const Record& migration) {
  const SimulationConfig before =
      std::exchange(recorded_, *std::get<Record::Migration>(migration.cause));
  // In format 1, a migration did not know whether a build was new.
  return builds_.game_for(recorded_, migration.format == host::Format::v1 ? recorded_ : before);
}

void Replayer::replay(std::optional<std::uint64_t> tick) {
  const game_logger::Mute mute;
  const Stamp first = state_.stamp();
  const Time start = Time::clock::now();
  Time reported = start;
  while (state_.stamp().tick != tick && peek() != nullptr) {
    // Replay under the recorded timeline, so that a retry gets the original stamp.
    if (peek()->stamp.timeline != state_.stamp().timeline) {
      state_.set_timeline(peek()->stamp.timeline);
    }
    play_next();
    if (Time::clock::now() - reported < std::chrono::seconds(2)) continue;
    reported = Time::clock::now();
    log::write(log::Level::info, "replaying", {{"tick", std::to_string(state_.stamp().tick)}});
  }
  state_.set_timeline(timeline_);
  const Stamp& last = state_.stamp();
  if (last.revision == first.revision) return;
  log::write(log::Level::info, "replayed",
             {{"tick", std::to_string(last.tick)},
              {"ticks", std::to_string(last.tick - first.tick)},
              {"writes", std::to_string(last.revision - first.revision - last.tick + first.tick)},
              {"seconds", seconds_since(start)}});
  if (const std::string changes = plugin_changes(); !changes.empty() && !diverged_) {
    log::write(log::Level::warn, "the journal's checks held, though " + changes);
  }
}

const Record* Replayer::peek(std::size_t ahead) {
  while (lookahead_.size() <= ahead) {
    std::optional<Record> record = journal_.value().next();
    if (!record) return nullptr;
    lookahead_.push_back(*std::move(record));
  }
  return &lookahead_[ahead];
}

void Replayer::play_next() {
  const Record record = std::move(lookahead_.front());
  lookahead_.pop_front();
  apply_and_check(record);
}

void Replayer::continue_from_state() {
  journal_.reset();
  recorded_ = state_.game().config;
}

void Replayer::play(const Record& record) {
  if (record.stamp.revision != state_.stamp().revision + 1) {
    throw std::runtime_error(fmt::format("revision {} does not follow {}", record.stamp.revision,
                                         state_.stamp().revision));
  }
  state_.set_timeline(record.stamp.timeline);
  apply_and_check(record);
}

void Replayer::apply_and_check(const Record& record) {
  state_.request_ids().advance_to(record.request_time);
  if (record.secret) state_.set_secret(*record.secret);
  Commit commit = apply(record);
  const std::optional<std::string> difference = describe_difference(commit, record);
  publish_(std::move(commit));
  if (difference) diverge(record, *difference);
  if (upgraded_early()) diverge(record, "an upgrade step has run before it, and not after");
  played_(record);
}

// Checksums cannot show that an upgrade step ran too early to see the journal's writes.
bool Replayer::upgraded_early() const {
  const Game& game = state_.game();
  return std::ranges::any_of(game.config.plugins, [&](const PluginConfig& running) {
    const PluginConfig* const recorded = recorded_.find(running.name);
    return recorded != nullptr && recorded->version != running.version &&
           host::has_upgrade_steps(game.app, running.name);
  });
}

Commit Replayer::apply(const Record& record) {
  const FloatModeGuard float_mode;
  for (const LoadedPlugin& plugin : state_.game().plugins) {
    if (record.format == host::Format::v1 && plugin.float_mode) fesetmode(&*plugin.float_mode);
  }
  if (const auto* tick = std::get_if<Record::Tick>(&record.cause)) {
    return state_.apply(TickCommand{tick->checksum_slices, record.wall_time}, record.format);
  }
  if (const auto* blame = std::get_if<Record::Blame>(&record.cause)) {
    return state_.apply(BlameCommand{**blame}, record.format);
  }
  if (const auto* batch = std::get_if<Record::Players>(&record.cause)) {
    return state_.apply(PlayersCommand{*batch}, record.format);
  }
  if (const auto* batch = std::get_if<Record::Messages>(&record.cause)) {
    return state_.apply(MessagesCommand{*batch}, record.format);
  }
  if (const auto* epoch = std::get_if<Record::Epoch>(&record.cause)) {
    return state_.apply(EpochCommand{epoch->number, state_.stamp().timeline}, record.format);
  }
  if (record.is<Record::Migration>()) {
    if (std::exchange(migrated_early_, false)) return state_.apply(MigrateCommand{}, record.format);
    return state_.apply(MigrateCommand{game_after(record), nullptr, record.wall_time},
                        record.format);
  }
  try {
    return apply_write(record);
  } catch (const std::runtime_error& error) {
    if (settings_.accept_divergence) {
      log::write(log::Level::warn, "a write in the journal is left out",
                 {{"revision", std::to_string(record.stamp.revision)}, {"error", error.what()}});
    }
    // An empty write keeps the revisions in step with the journal.
    Commit placeholder = state_.apply(WriteCommand{{.action = UpdateWrite{}}});
    diverge(record, fmt::format("it is now refused ({})", error.what()));
    return placeholder;
  }
}

Commit Replayer::apply_write(const Record& record) {
  const auto& request = std::get<Record::Write>(record.cause);
  Write write = codec_.decode_write(request, *state_.catalog(), record.format);
  auto* const push = std::get_if<PushAssetWrite>(&write.action);
  if (push != nullptr) push->file_digest = request->file_digest;
  Commit commit = state_.apply(WriteCommand{write}, record.format);
  if (push != nullptr) recorded_.assets = state_.game().config.assets;
  return commit;
}

void Replayer::diverge(const Record& record, const std::string& how) {
  const char* const what = record.is<Record::Tick>()        ? ""
                           : record.is<Record::Migration>() ? "the migration after "
                                                            : "a write after ";
  const std::string where =
      fmt::format("the replay diverges at {}tick {}: {}", what, record.stamp.tick, how);
  if (settings_.accept_divergence) {
    if (!std::exchange(diverged_, true)) log::write(log::Level::warn, where + "; going on");
    return;
  }
  const std::string changes = plugin_changes();
  if (!journal_) throw DivergenceError(changes.empty() ? where : where + ", and " + changes);
  std::string cause =
      "Since the journal was written, " + changes + ". Start with the build that wrote it";
  if (!settings_.replay_to) cause += ", stop with SIGTERM, and then make the change";
  if (changes.empty()) {
    cause =
        "The builds are the ones that wrote it, so a limit has been lowered, a library that they "
        "link has changed, or one of them depends on something outside the world, such as a clock "
        "or a static variable, on a field with no initialiser, or on an observer that was not "
        "subscribed in its build function";
  }
  throw DivergenceError(fmt::format(
      "{}. {}. Or add --accept-divergence, to go on with a world that differs from what clients "
      "saw. No file was changed",
      where, cause));
}

std::string Replayer::plugin_changes() const {
  std::string changes;
  for (const PluginConfig& plugin : recorded_.plugins) {
    const PluginConfig* const available = state_.game().config.find(plugin.name);
    if (available != nullptr && available->digest == plugin.digest) continue;
    changes += fmt::format("{}the plugin {} (version {}, {}) {}", changes.empty() ? "" : ", and ",
                           plugin.name, host::quote(plugin.version), plugin.digest,
                           available == nullptr ? "is not loaded" : "has changed");
  }
  return changes;
}

std::string Replayer::with_way_out(const host::DataLoss& loss) const {
  return fmt::format("{}; or let it go in this start, with {}", loss.what(),
                     discard_flag(loss, settings_.discard));
}

}  // namespace orrery::server
