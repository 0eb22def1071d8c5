#include "load/player_audit.hpp"

#include <map>

#include "load/query_tables.hpp"

namespace orrery::load {
namespace {

/// Counts the players whose inputs the world did not count once each.
std::uint64_t miscounted_players(const client::Client& client, PlayerPool& pool) {
  v1::QueryRequest request;
  request.mutable_selector()->add_all_of("Pilot");
  request.add_fields("Pilot.moves");
  std::map<std::uint64_t, std::uint64_t> moves;
  for (const v1::Table& table : query_tables(client, request)) {
    for (int row = 0; row < table.entities_size(); ++row) {
      moves[table.entities(row)] = table.columns(0).uints(row);
    }
  }
  return std::ranges::count_if(pool.players(), [&](const PlayerClient& player) {
    return moves[player.copy().controlled()] != player.inputs_sent();
  });
}

/// Steps the paused world until every player is due a frame. Returns the positions at each of those
/// ticks, since the protocol does not say which of them a player's frame is for.
std::map<std::uint64_t, std::vector<v1::Table>> step_to_next_frames(const client::Client& client,
                                                                    PlayerPool& pool) {
  v1::QueryRequest everything;
  everything.add_fields(position_field);
  everything.mutable_selector()->add_all_of("Transform");
  std::map<std::uint64_t, std::vector<v1::Table>> worlds;
  while (worlds.size() < pool.players().front().ticks_between_frames()) {
    pool.receive();
    const std::uint64_t tick = client.call(v1::StepRequest()).stamp().tick();
    worlds[tick] = query_tables(client, everything);
  }
  // A player's budget may leave its frame out, so running out of time is no error.
  pool.receive_until(
      [&](const PlayerClient& player) { return worlds.contains(player.copy().tick()); },
      std::chrono::seconds(2));
  return worlds;
}

/// Compares each copy with the world, at a tick whose frame was complete. A copy that gets no such
/// frame counts as wholly wrong.
std::uint64_t mismatches_of_copies(const client::Client& client, PlayerPool& pool,
                                   std::size_t nearest) {
  constexpr int most_rounds = 20;
  std::vector<const PlayerCopy*> unchecked;
  for (const PlayerClient& player : pool.players()) unchecked.push_back(&player.copy());
  std::uint64_t mismatches = 0;
  for (int round = 0; round < most_rounds && !unchecked.empty(); ++round) {
    for (const auto& world : step_to_next_frames(client, pool)) {
      std::optional<PositionIndex> index;
      std::erase_if(unchecked, [&](const PlayerCopy* copy) {
        // Reading answers the daemon's pings, and the paused world sends no frame.
        pool.receive();
        if (copy->tick() != world.first || !copy->complete()) return false;
        if (!index) index.emplace(world.second);
        mismatches += copy->mismatches(index->nearest_in_space(copy->controlled(), nearest));
        return true;
      });
    }
  }
  return mismatches + unchecked.size() * nearest;
}

}  // namespace

void audit_players(const client::Client& client, PlayerPool& pool, std::size_t nearest,
                   Report& report) {
  pool.receive_until([](const PlayerClient& player) { return player.verdicts_awaited() == 0; },
                     call_timeout);
  client.call(v1::PauseRequest());
  const std::uint64_t mismatches = mismatches_of_copies(client, pool, nearest);
  std::uint64_t held = 0;
  std::uint64_t wrong_verdicts = 0;
  for (const PlayerClient& player : pool.players()) {
    held += player.copy().size();
    wrong_verdicts += player.wrong_verdicts() + player.verdicts_awaited();
  }
  report.add("entities_per_player",
             static_cast<double>(held) / static_cast<double>(pool.players().size()));
  report.add("mismatches", static_cast<double>(mismatches), must_be_zero);
  report.add("verdicts_wrong", static_cast<double>(wrong_verdicts), must_be_zero);
  report.add("players_miscounted", static_cast<double>(miscounted_players(client, pool)),
             must_be_zero);
}

}  // namespace orrery::load
