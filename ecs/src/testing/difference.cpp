#include "testing/difference.hpp"

#include <algorithm>
#include <array>

#include "schema/errors.hpp"
#include "schema/value_digest.hpp"

namespace orrery::detail {
namespace {

std::string difference_in_writes(const host::Checksum& game, const host::Checksum& replica) {
  if (game.total == replica.total) return {};
  const host::Checksum::Writer* writer = replica.first_difference(game.tags());
  if (writer == nullptr) writer = game.first_difference(replica.tags());
  if (writer == nullptr) return {};
  constexpr std::array kinds{"system ", "the commands of system ", "observer ", "handler "};
  return kinds.at(static_cast<std::size_t>(writer->kind)) + quote(writer->name) +
         " wrote something else";
}

std::uint64_t digest_reply(const Receipt& receipt) {
  const std::optional<Verdict> verdict = receipt.verdict();
  if (!verdict || !verdict->reply) return 0;
  return digest_fields(verdict->reply->type(), verdict->reply->record());
}

std::string difference_in_verdict(const std::string& input, const Receipt& game,
                                  const Receipt& replica) {
  const std::string expected = verdict_text(game);
  if (const std::string got = verdict_text(replica); got != expected) {
    return input + " got the verdict " + quote(got) + " instead of " + quote(expected);
  }
  return digest_reply(game) == digest_reply(replica) ? "" : input + " got another reply";
}

std::string difference_in_failures(const std::vector<std::string>& game,
                                   const std::vector<std::string>& replica) {
  const auto [in_game, in_replica] = std::ranges::mismatch(game, replica);
  if (in_replica != replica.end()) return "there was another failure (" + *in_replica + ")";
  return in_game == game.end() ? "" : "a failure did not recur (" + *in_game + ")";
}

}  // namespace

std::string verdict_text(const Receipt& receipt) {
  const std::optional<Verdict> verdict = receipt.verdict();
  if (!verdict) return "pending";
  constexpr std::array outcomes{"accepted", "cancelled", "failed", "unread", "invalid"};
  const std::string outcome = outcomes.at(static_cast<std::size_t>(verdict->outcome) - 1);
  return verdict->reason.empty() ? outcome : outcome + ": " + verdict->reason;
}

std::string describe_difference(const GameInstance& game, const GameInstance& replica,
                                std::span<const std::string> inputs) {
  std::string text;
  const auto add = [&](const std::string& part) {
    if (!part.empty()) text.append(text.empty() ? "" : ", and ").append(part);
    return !part.empty();
  };
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (add(difference_in_verdict(inputs[i], game.receipts[i], replica.receipts[i]))) break;
  }
  add(difference_in_writes(game.checksum, replica.checksum));
  add(difference_in_failures(game.failures, replica.failures));
  if (text.empty() && game.checksum.total != replica.checksum.total) {
    return "a large resource, or the number of cancelled events, came out differently";
  }
  return text;
}

}  // namespace orrery::detail
