// The plugin `traders`, with more handlers, which write down what each world sends and handles.
#pragma once

#include <variant>

#include "../hive.hpp"
#include "traders/traders.hpp"

namespace orrery::server {

/// A mark tells one letter, or one input of a player, from all others.
using Marks = std::vector<std::uint32_t>;
/// A letter with this mark or a higher one gets a reply of 1 MiB.
constexpr std::uint32_t long_reply_mark = 1U << 30;

/// The letters between this world and another, each list in the order of events.
struct Correspondence {
  Marks sent;
  Marks handled;
  /// Those that were answered with their own reply, and those that got any other answer.
  Marks accepted;
  Marks failed;
};
ORRERY_STRUCT(Correspondence, sent, handled, accepted, failed);

struct Audit {
  std::map<std::string, Correspondence> with;
  /// The messages that crash their handlers.
  std::uint32_t poison_sent = 0;
  std::uint32_t poison_failed = 0;
};
ORRERY_RESOURCE(Audit, with, poison_sent, poison_failed);

/// The inputs of a trader's player that have been applied. The account is the trader's name.
struct Diary {
  Marks marks;
};
ORRERY_COMPONENT(Diary, marks);

/// A player's input, which is refused if its mark is a multiple of 5.
struct Note {
  std::uint32_t mark = 0;
};
ORRERY_INPUT(Note, mark);

/// Versions 1 and 2 lay a letter out differently. Beside the inputs of `traders`, both take:
///
/// - `Post{world, mark}`, which sends a letter;
/// - `Close{closed}`, which sets `Ledger::closed`;
/// - `Sabotage{world, trader}`, which sends poison, as a hand-off if that trader is here.
LoadedPlugin audited_traders(int version);

using InputFields = std::map<std::string, std::variant<std::string, std::uint32_t, bool>>;
/// An Emit of one input.
std::shared_ptr<const Request> input_request(std::uint64_t id, const std::string& type,
                                             const InputFields& fields);

}  // namespace orrery::server
