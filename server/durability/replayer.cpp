#include "durability/replayer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include <orrery/host/quote.hpp>
#include "durability/notes.hpp"
#include "store/framing.hpp"
#include "wire/writes.hpp"

namespace orrery::server {
namespace {

std::string seconds_since(Time start) {
  return fmt::format("{:.4f}", std::chrono::duration<double>(Time::clock::now() - start).count());
}

const PluginRules* find_plugin_in(const Rules& rules, const std::string& name) {
  const auto found = std::ranges::find(rules.plugins, name, &PluginRules::name);
  return found == rules.plugins.end() ? nullptr : &*found;
}

}  // namespace

Replayer::Replayer(const Settings& settings, Disk& disk, Simulation& simulation)
    : settings_(settings),
      disk_(disk),
      simulation_(simulation),
      plugins_(simulation.game().plugins),
      configured_(simulation.game().rules) {
  simulation_.set_scribe([this](const Entry& made) { check_ = made.check; });
}

Replayer::~Replayer() { simulation_.set_scribe(nullptr); }

void Replayer::recover() {
  const std::uint64_t timeline = simulation_.stamp().timeline;
  restore(std::nullopt);
  replay(std::nullopt);
  if (simulation_.stamp().revision < reached_ && !settings_.accept_divergence) {
    throw Damage(
        fmt::format("the journal ends at revision {}, but {} is damaged and shows that there was "
                    "more; put back "
                    "a copy of it, or move it away to go on without the rest",
                    simulation_.stamp().revision, disk_.path_of(*damaged_.rbegin())));
  }
  simulation_.set_timeline(timeline);
  move_to(configured_);
}

void Replayer::travel_to(std::uint64_t tick) {
  const std::uint64_t timeline = simulation_.stamp().timeline;
  restore(tick);
  replay(tick);
  simulation_.set_timeline(timeline);
  if (simulation_.stamp().tick == tick) return;
  throw std::runtime_error(fmt::format("cannot replay to tick {}: the journal ends at tick {}",
                                       tick, simulation_.stamp().tick));
}

const TickReport& Replayer::step(const std::function<void()>& on_migration) {
  std::size_t writes = 0;
  for (; peek(writes) != nullptr; ++writes) {
    if (std::holds_alternative<Entry::Ticked>(peek(writes)->cause)) break;
  }
  if (peek(writes) == nullptr) {
    throw Refusal(Code::out_of_range,
                  fmt::format("the journal holds no tick after {}", simulation_.stamp().tick));
  }
  for (std::size_t left = writes + 1; left > 0; --left) {
    const bool migrates = std::holds_alternative<Entry::Changed>(peek()->cause);
    play_next();
    if (migrates) on_migration();
  }
  return *report_;
}

std::unique_ptr<SnapshotFile> Replayer::read_snapshot(std::optional<std::uint64_t> tick) {
  const Listing listing(disk_);
  for (const SnapshotInfo& info : listing.snapshots) {
    if (tick && info.stamp.tick > *tick) continue;
    log::write(log::Level::info, "restoring", {{"file", disk_.path_of(info.name)}});
    try {
      auto file = std::make_unique<SnapshotFile>(disk_, info);
      // It may hold writes that followed the tick's end.
      if (info.stamp.tick == tick && file->checkpoint().tick_revision != info.stamp.revision)
        continue;
      snapshot_ = {file->checkpoint().stamp, info.name, info.bytes};
      return file;
    } catch (const Damage& damage) {
      pass_over(info, damage);
    } catch (const std::system_error& error) {
      pass_over(info, error);
    }
  }
  if (tick && damaged_.empty() && !listing.snapshots.empty()) {
    throw std::runtime_error(fmt::format(
        "cannot replay to tick {}: the oldest snapshot follows tick {}; see snapshots_kept", *tick,
        listing.snapshots.back().stamp.tick));
  }
  throw Damage(fmt::format("{} has no {}snapshot to start from", disk_.path_of(""),
                           damaged_.empty() ? "" : "undamaged "));
}

void Replayer::pass_over(const SnapshotInfo& info, const std::exception& why) {
  log::write(log::Level::warn, "a snapshot is damaged, so the one before it is used",
             {{"error", why.what()}});
  damaged_.insert(info.name);
  reached_ = std::max(reached_, info.stamp.revision);
}

void Replayer::restore(std::optional<std::uint64_t> tick) {
  const Time start = Time::clock::now();
  const std::unique_ptr<SnapshotFile> file = read_snapshot(tick);
  const Checkpoint& checkpoint = file->checkpoint();
  recorded_ = checkpoint.rules;
  journal_.emplace(disk_, checkpoint.stamp.revision);

  // If the world is about to change its rules, the old ones are not needed, nor their plugins.
  const Entry* const next = checkpoint.stamp.tick == tick ? nullptr : peek();
  const auto* const change = next == nullptr ? nullptr : std::get_if<Entry::Changed>(&next->cause);
  const Rules rules = change != nullptr          ? nearest_to(**change)
                      : next == nullptr && !tick ? configured_
                                                 : nearest_to(recorded_);
  try {
    log_notes(simulation_.restore(
        checkpoint, [&] { return file->open_image(); }, game_for(rules)));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("cannot restore {}: {}", disk_.path_of(snapshot_.name), error.what()));
  }
  log::write(log::Level::info, "restored",
             {{"tick", std::to_string(checkpoint.stamp.tick)},
              {"entities", std::to_string(simulation_.world().size())},
              {"seconds", seconds_since(start)}});
}

void Replayer::replay(std::optional<std::uint64_t> tick) {
  const Stamp first = simulation_.stamp();
  const Time start = Time::clock::now();
  Time reported = start;
  while (simulation_.stamp().tick != tick && peek() != nullptr) {
    // So that a retry is told what the first try was.
    if (peek()->stamp.timeline != simulation_.stamp().timeline) {
      simulation_.set_timeline(peek()->stamp.timeline);
    }
    play_next();
    if (Time::clock::now() - reported < std::chrono::seconds(2)) continue;
    reported = Time::clock::now();
    log::write(log::Level::info, "replaying", {{"tick", std::to_string(simulation_.stamp().tick)}});
  }
  const Stamp& last = simulation_.stamp();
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

const Entry* Replayer::peek(std::size_t ahead) {
  while (ahead_.size() <= ahead) {
    std::optional<Entry> entry = journal_.value().next();
    if (!entry) return nullptr;
    ahead_.push_back(*std::move(entry));
  }
  return &ahead_[ahead];
}

void Replayer::play_next() {
  const Entry entry = std::move(ahead_.front());
  ahead_.pop_front();
  check_ = entry.check;
  if (const auto* ticked = std::get_if<Entry::Ticked>(&entry.cause)) {
    report_ = &simulation_.tick(ticked->slices);
  } else if (const auto* change = std::get_if<Entry::Changed>(&entry.cause)) {
    recorded_ = **change;
    move_to(nearest_to(recorded_));
    simulation_.note_rules();
  } else {
    play_write(entry);
  }
  if (check_ != entry.check) diverge(entry, "it did not come out as it first did");
  if (upgraded_early()) diverge(entry, "an upgrade step has run before it, and not after");
}

// No check would show that the step has missed what the journal's writes put in.
bool Replayer::upgraded_early() const {
  const Game& game = simulation_.game();
  return std::ranges::any_of(game.rules.plugins, [&](const PluginRules& running) {
    const PluginRules* const then = find_plugin_in(recorded_, running.name);
    return then != nullptr && then->version != running.version &&
           host::has_upgrade_steps(game.app, running.name);
  });
}

void Replayer::play_write(const Entry& entry) {
  try {
    simulation_.repeat(
        decode_recorded(std::get<Entry::Wrote>(entry.cause), *simulation_.catalog()));
  } catch (const std::runtime_error& error) {
    simulation_.pass();
    if (settings_.accept_divergence) {
      log::write(log::Level::warn, "a write in the journal is left out",
                 {{"revision", std::to_string(entry.stamp.revision)}, {"error", error.what()}});
    }
    diverge(entry, fmt::format("it is now refused ({})", error.what()));
  }
}

void Replayer::diverge(const Entry& entry, const std::string& how) {
  const char* const what = std::holds_alternative<Entry::Ticked>(entry.cause) ? ""
                           : std::holds_alternative<Entry::Wrote>(entry.cause)
                               ? "a write after "
                               : "the migration after ";
  const std::string where =
      fmt::format("the replay diverges at {}tick {}: {}", what, entry.stamp.tick, how);
  if (settings_.accept_divergence) {
    if (!std::exchange(diverged_, true)) log::write(log::Level::warn, where + "; going on");
    return;
  }
  const std::string changes = plugin_changes();
  std::string cause = "Since the journal was written, " + changes + ". Start with what wrote it";
  if (!settings_.replay_to) cause += ", stop with SIGTERM, and then make the change";
  if (changes.empty()) {
    cause =
        "The plugins are the same, so a limit has been lowered, or one of them depends on "
        "something outside the world, such as a clock or a static variable";
  }
  throw Divergence(fmt::format(
      "{}. {}. Or add --accept-divergence, to go on with a world that differs from what clients "
      "saw. No file was changed",
      where, cause));
}

Rules Replayer::nearest_to(const Rules& recorded) {
  Rules rules = recorded;
  rules.plugins.clear();
  for (const PluginRules& plugin : recorded.plugins) {
    // A look into the past needs no flags for the plugins that come with the daemon.
    if (settings_.replay_to && find_plugin_in(configured_, plugin.name) == nullptr &&
        !names_a_file(plugin.name) &&
        std::filesystem::exists(plugin_folder() / (plugin.name + ".so"))) {
      const LoadedPlugin& found = plugins_.emplace_back(load_plugin(plugin.name, plugin_folder()));
      configured_.plugins.push_back(
          {found.entry.name, found.entry.version, found.digest, plugin.settings});
    }
    const PluginRules* const at_hand = find_plugin_in(configured_, plugin.name);
    if (at_hand == nullptr) continue;
    rules.plugins.push_back({plugin.name, at_hand->version, at_hand->digest, plugin.settings});
  }
  return rules;
}

std::string Replayer::plugin_changes() const {
  std::string changes;
  for (const PluginRules& plugin : recorded_.plugins) {
    const PluginRules* const at_hand = find_plugin_in(configured_, plugin.name);
    if (at_hand != nullptr && at_hand->digest == plugin.digest) continue;
    changes += fmt::format("{}the plugin {} (version {}, {}) {}", changes.empty() ? "" : ", and ",
                           plugin.name, host::quote(plugin.version), plugin.digest,
                           at_hand == nullptr ? "is not loaded" : "has changed");
  }
  return changes;
}

std::unique_ptr<Game> Replayer::game_for(const Rules& rules) const {
  if (rules == simulation_.game().rules) return nullptr;
  try {
    return std::make_unique<Game>(rules, plugins_, settings_, Game::Edges::where_known);
  } catch (const std::runtime_error&) {
    // A plugin that has changed may no longer take the settings that it had.
    Rules present = rules;
    for (PluginRules& plugin : present.plugins) {
      const PluginRules* const then = find_plugin_in(recorded_, plugin.name);
      if (then != nullptr && then->digest == plugin.digest) continue;
      plugin = *find_plugin_in(configured_, plugin.name);
    }
    if (present == rules) throw;
    return std::make_unique<Game>(present, plugins_, settings_, Game::Edges::where_known);
  }
}

void Replayer::move_to(const Rules& rules) {
  std::unique_ptr<Game> game = game_for(rules);
  if (!game) return;
  host::Image image;
  static_cast<void>(simulation_.save(image));
  log_notes(simulation_.move_to(std::move(game), image));
}

}  // namespace orrery::server
