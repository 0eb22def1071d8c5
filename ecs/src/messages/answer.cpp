// Takes in the verdict of a message that this world has sent.

#include <algorithm>

#include "image/hint_paths.hpp"
#include "messages/value_converter.hpp"
#include "schedule/app_state.hpp"
#include "schema/fields.hpp"
#include "schema/validation.hpp"

namespace orrery::host {
namespace {

using namespace detail;

/// An Answer is a timer that repeats until its handler commits, so that no refund is lost to a
/// throw, or to a handler that is disabled.
constexpr Timers::Times answer_times{TimerDelay(0), std::chrono::seconds(10)};

/// The message has been accepted whatever its reply holds, so fields that this world lacks are
/// ignored.
Value read_reply(const AppState& state, const Type& type, std::span<const std::byte> encoded) {
  ImageReader in(stream_of(encoded));
  const std::vector<Field> given = flattened(
      validated({"Reply", Kind::event, in.fields()}, state.core.options.max_fields).fields);
  MigrationHints hints = state.migration_hints;
  for (const Field& field : given) {
    if (!has_path(type.fields(), field.name))
      hints.discards.push_back(type.name() + '.' + field.name);
  }
  return ValueConverter(type, given, hints).read(in);
}

Verdict decode_verdict(const AppState& state, const Type& message, const MessageVerdict& encoded) {
  Verdict verdict{encoded.outcome, encoded.reason, {}};
  if (encoded.outcome != Verdict::Outcome::accepted) return verdict;
  if (message.reply() == nullptr || encoded.reply.empty()) return verdict;
  try {
    verdict.reply = read_reply(state, *message.reply(), encoded.reply);
  } catch (const Malformed& error) {
    verdict.reason = std::string("the reply is malformed: ") + error.flaw();
  } catch (const Error& error) {
    verdict.reason = std::string("the reply does not fit, since ") + error.what();
  }
  return verdict;
}

void queue_answer(AppState& state, const std::string& world, const OutgoingMessage& message,
                  const MessageVerdict& verdict) {
  const Type& type = message.value.type();
  const auto& systems = state.system_registry.systems();
  const auto handler =
      std::ranges::find(systems, &type, [](const auto& system) { return system->answers.message; });
  if (handler == systems.end()) return;
  Value answer(*(*handler)->handled);
  (*handler)->answers.fill(answer.record(), world, decode_verdict(state, type, verdict),
                           message.value.record());
  state.core.timers.set_for_host(answer, answer_times, message.sender);
}

void end_hand_off(WorldCore& core, EntityGroup& group, bool accepted) {
  if (accepted) {
    for (const EntityGroup::Member& member : group.members) {
      core.storage.release_hidden(member.entity);
      core.outbox.waiting_links.erase(member.entity);
    }
    return;
  }
  core.outbox.exchange_links(group);
  // Observers hear of a transaction at its end, when the entities are whole.
  core.transactions.begin();
  restore_group(core, group);
  core.transactions.commit();
  core.mutations.flush();
}

}  // namespace

Answered answer_message(App& app, const std::string& world, const MessageVerdict& verdict) {
  AppState& state = AppState::of(app);
  state.core.mutations.require_idle("answer a message");
  // To take an unknown outcome for a refusal could leave an entity in both worlds.
  if (verdict.outcome < Verdict::Outcome::accepted || verdict.outcome > Verdict::Outcome::invalid) {
    return Answered::nothing;
  }
  std::optional<OutgoingMessage> message = state.core.outbox.take(world, verdict.id);
  if (!message) return Answered::nothing;
  queue_answer(state, world, *message, verdict);
  if (message->group.members.empty()) return Answered::message;
  end_hand_off(state.core, message->group, verdict.outcome == Verdict::Outcome::accepted);
  return Answered::hand_off;
}

}  // namespace orrery::host
