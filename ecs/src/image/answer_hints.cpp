#include "image/answer_hints.hpp"

#include <optional>
#include <ranges>

#include "image/hint_paths.hpp"

namespace orrery::detail {
namespace {

std::string answer_to(const std::string& message) { return "AnswerTo" + message; }

/// Turns "Pay.gold" into "AnswerToPay.message.gold", and "Pay.Reply.id" into
/// "AnswerToPay.reply.id". Returns nothing for a path in another type.
std::optional<std::string> path_in_answer(const std::string& message, const std::string& path) {
  if (const std::string reply = message + ".Reply"; lies_within(path, reply)) {
    return answer_to(message) + ".reply" + path.substr(reply.size());
  }
  if (!lies_within(path, message)) return std::nullopt;
  return answer_to(message) + ".message" + path.substr(message.size());
}

void add_hints_for_answer(const MigrationHints& given, const std::string& message,
                          MigrationHints& all) {
  // The type may have been renamed several times, and its renames must stay in their order.
  const auto place = std::ssize(all.renames);
  std::string_view name = message;
  for (const auto& [from, to] : given.renames | std::views::reverse) {
    if (to != name) continue;
    all.renames.insert(all.renames.begin() + place, {answer_to(from), answer_to(to)});
    name = from;
  }
  for (const auto& [from, to] : given.renames) {
    const std::optional<std::string> old_path = path_in_answer(message, from);
    const std::optional<std::string> new_path = path_in_answer(message, to);
    if (old_path && new_path) all.renames.push_back({*old_path, *new_path});
  }
  for (const std::string& path : given.discards) {
    if (const auto inner = path_in_answer(message, path)) all.discards.push_back(*inner);
  }
}

}  // namespace

MigrationHints hints_with_answers(const AppState& state) {
  MigrationHints all = state.migration_hints;
  for (const auto& system : state.system_registry.systems()) {
    const Type* const message = system->answers.message;
    if (message != nullptr) add_hints_for_answer(state.migration_hints, message->name(), all);
  }
  return all;
}

}  // namespace orrery::detail
