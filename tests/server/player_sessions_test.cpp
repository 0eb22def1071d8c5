#include "state/player_sessions.hpp"

#include <fmt/core.h>

#include <orrery/random.hpp>

#include "../catch.hpp"
#include "journal/encoding.hpp"
#include "lobby.hpp"

namespace orrery::server {
namespace {

Commit apply_batch(StateMachine& state, std::vector<PlayerBatch::Entry> entries) {
  return state.apply(
      PlayersCommand{std::make_shared<const PlayerBatch>(PlayerBatch{std::move(entries)})});
}

PlayerReport play_tick(StateMachine& state, std::vector<PlayerBatch::Entry> entries) {
  std::ignore = apply_batch(state, std::move(entries));
  return state.apply(TickCommand{}).players;
}

PlayerBatch::Join joining(const std::string& account, StreamId fresh, StreamId resumed = 0,
                          std::uint64_t acknowledged = 0) {
  return {{account}, resumed, acknowledged, fresh};
}

PlayerBatch::Input depositing(StreamId stream, std::uint64_t sequence, int amount) {
  return {stream, sequence, 0, "Deposit", {static_cast<std::byte>(amount)}};
}

/// Takes the state through a snapshot's encoding, into a new machine.
std::unique_ptr<StateMachine> restored_copy_of(const StateMachine& state) {
  host::Image image;
  const std::optional<Checkpoint> checkpoint =
      decode_checkpoint(encode_checkpoint(state.save(image)));
  auto copy = std::make_unique<StateMachine>(new_lobby(), Limits{});
  copy->enable_checksums();
  std::ignore = copy->restore(checkpoint.value(), [&] { return host::stream_of(image.bytes()); },
                              nullptr, host::Format::current, {});
  return copy;
}

std::string text_of_report(const PlayerReport& report) {
  std::string text;
  for (const auto& [account, from, through, verdicts] : report.settled) {
    text += fmt::format("{} {}-{}", account, from, through);
    for (const PlayerVerdict& verdict : verdicts) {
      text += fmt::format(" [{} {} {} {}]", verdict.sequence, static_cast<int>(verdict.outcome),
                          verdict.reason, verdict.reply.size());
    }
    text += "; ";
  }
  for (const auto& ended : report.ended)
    text += fmt::format("{}: {}; ", ended.account, ended.reason);
  return text;
}

TEST_CASE("a player's input applies only as the next of its stream") {
  const auto state = start_lobby();
  play_tick(*state, {joining("ada", 7)});
  play_tick(*state, {depositing(7, 1, 1), depositing(7, 1, 2), depositing(7, 3, 4),
                     depositing(8, 2, 8), depositing(7, 2, 16)});
  CHECK(gold_in_lobby(*state) == 17);

  // Another client takes the account, and the first one's inputs no longer count.
  play_tick(*state, {joining("ada", 9), depositing(7, 3, 32), depositing(9, 3, 64)});
  CHECK(gold_in_lobby(*state) == 81);
  CHECK(state->world().size() == 1);
}

TEST_CASE("a player's verdicts come in order, and do not show an exception's text") {
  const auto state = start_lobby();
  play_tick(*state, {joining("ada", 7)});
  PlayerBatch::Input stale = depositing(7, 5, 1);
  stale.stale = true;
  std::string told = text_of_report(
      play_tick(*state, {depositing(7, 1, 0), PlayerBatch::Input{7, 2, 0, "Petition", {}},
                         depositing(7, 3, 13), depositing(7, 4, 5), stale}));
  CHECK(told == "ada 0-1 [1 2 that is nothing 0]; ");
  for (int tick = 0; tick < 5; ++tick) told += text_of_report(play_tick(*state, {}));
  CHECK_THAT(told, EndsWith("; ada 1-5 [3 3 the game failed to handle this 0] [4 1  8] [5 2 this "
                            "was based on another world, or on a state that the server lost in a "
                            "crash 0]; "));
  CHECK(gold_in_lobby(*state) == 5);
}

TEST_CASE("only the latest sessions that ended are remembered") {
  const auto state = start_lobby();
  std::array<std::vector<PlayerBatch::Entry>, 3> steps;
  for (StreamId number = 1; number <= PlayerSessions::max_ended + 1; ++number) {
    steps[0].emplace_back(joining(std::to_string(number), number));
    steps[1].emplace_back(PlayerBatch::Input{number, 1, 0, "Wave", {}});
    steps[2].emplace_back(PlayerBatch::Leave{std::to_string(number)});
  }
  steps[2].emplace_back(joining("banned", 50'000));
  for (auto& step : steps) play_tick(*state, std::move(step));
  CHECK(state->players().all().size() == PlayerSessions::max_ended);
  CHECK(state->players().find("1") == nullptr);
  CHECK(state->players().find("2") != nullptr);
}

TEST_CASE("the verdicts of sessions that ended take a bounded amount of memory") {
  const auto state = start_lobby();
  constexpr StreamId players = 150;
  for (StreamId number = 1; number <= players; ++number) {
    play_tick(*state, {joining(std::to_string(number), number)});
    std::vector<PlayerBatch::Entry> entries;
    for (std::uint64_t sequence = 1; sequence <= 256; ++sequence) {
      entries.emplace_back(PlayerBatch::Input{number, sequence, 0, "Wave", {}, true});
    }
    entries.emplace_back(PlayerBatch::Leave{std::to_string(number)});
    play_tick(*state, std::move(entries));
  }
  CHECK(state->players().find("1") == nullptr);
  CHECK(state->players().find(std::to_string(players / 2)) != nullptr);
}

TEST_CASE("a tick is part of history only up to where its timeline was kept") {
  const auto first = start_lobby();
  for (int tick = 0; tick < 3; ++tick) play_tick(*first, {});
  const auto second = restored_copy_of(*first);
  for (int tick = 0; tick < 3; ++tick) play_tick(*second, {});
  CHECK(second->players().has_tick(first->stamp().timeline, 3));
  CHECK(!second->players().has_tick(first->stamp().timeline, 4));
  CHECK(!second->players().has_tick(1, 1));
}

PlayerBatch::Entry random_player_action(Random& random, const StateMachine& state,
                                        StreamId& last_stream) {
  const std::string account = std::array{"ada", "bob", "cy", "banned"}.at(random.below(4));
  const PlayerSession* const session = state.players().find(account);
  const std::uint64_t choice = random.below(12);
  if (session == nullptr || choice == 0) return joining(account, ++last_stream);
  if (choice <= 2) return joining(account, ++last_stream, session->stream, session->settled / 2);
  if (choice == 3) return PlayerBatch::Leave{account};
  if (choice <= 5) return PlayerBatch::Input{session->stream, session->sequence + 1, 0, "Petition"};
  PlayerBatch::Input input = depositing(session->stream, session->sequence + 1,
                                        std::array{0, 1, 2, 3, 13, 99}.at(random.below(6)));
  input.stale = choice == 6;
  input.acknowledged = session->settled / 2;
  return input;
}

TEST_CASE("sessions go on alike from their records, and from a snapshot at any revision") {
  const auto leader = start_lobby();
  auto follower = start_lobby();
  Random random(test_seed());
  StreamId last_stream = 0;
  std::string history;
  for (int round = 0; round < 400; ++round) {
    const bool ticks = random.below(3) == 0;
    const Commit made =
        ticks ? leader->apply(TickCommand{})
              : apply_batch(*leader, {random_player_action(random, *leader, last_stream)});
    const Record record = decode_record(encode_record(made.record)).value();
    const Commit followed =
        ticks ? follower->apply(TickCommand{})
              : follower->apply(PlayersCommand{std::get<Record::Players>(record.cause)});
    REQUIRE(followed.record.checksum == made.record.checksum);
    REQUIRE(text_of_report(followed.players) == text_of_report(made.players));
    history += text_of_report(made.players);
    if (random.below(4) == 0) follower = restored_copy_of(*follower);
  }
  CHECK(follower->world().hash() == leader->world().hash());
  CHECK_THAT(history, Contains("you are banned") && Contains("too rich") && Contains("crash"));
}

}  // namespace
}  // namespace orrery::server
