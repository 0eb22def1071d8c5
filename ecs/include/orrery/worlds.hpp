// Says what other worlds may send this one, and gives the answers to what it has sent.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "orrery/app.hpp"
#include "orrery/reflect.hpp"

namespace orrery {

/// What became of a message that Transaction::send or Transaction::hand_off has sent. Handle it
/// with `app.on<Answer<E>>`. In that handler, `tx.sender()` is the sender of the transaction that
/// sent the message, or the entity that was handed off. Either may be dead.
template <class E>
struct Answer {
  std::string world;
  Verdict::Outcome outcome = Verdict::Outcome::unread;
  std::string reason;
  E message{};

  [[nodiscard]] bool accepted() const { return outcome == Verdict::Outcome::accepted; }
};

template <class E>
  requires requires { typename E::Reply; }
struct Answer<E> {
  std::string world;
  Verdict::Outcome outcome = Verdict::Outcome::unread;
  std::string reason;
  E message{};
  /// It is empty unless the message was accepted. If the other world's reply does not fit this
  /// world's struct, it is empty too, and `reason` says why.
  std::optional<typename E::Reply> reply{};

  [[nodiscard]] bool accepted() const { return outcome == Verdict::Outcome::accepted; }
};

/// Makes a game's declarations, in a build function. Without one, other worlds may send nothing.
class Worlds {
 public:
  explicit Worlds(App& app) : app_(app) {}

  /// Lets other worlds send these inputs or events, which need handlers.
  template <detail::Message... E>
  void accept() {
    (accept(app_.world().type<E>(), false), ...);
  }
  /// Lets other worlds hand entities off with these. The handler's sender is the entity that has
  /// arrived.
  template <detail::Message... E>
  void accept_hand_off() {
    (accept(app_.world().type<E>(), true), ...);
  }

 private:
  void accept(const Type& type, bool hand_off);

  App& app_;
};

namespace detail {

/// The name of the type Answer<E>, such as "AnswerToDeposit".
template <class E>
inline constexpr auto answer_name = [] {
  constexpr std::string_view prefix = "AnswerTo";
  constexpr std::string_view qualified = name_of_struct<E>();
  std::size_t first = qualified.size();
  while (first > 0 && qualified[first - 1] != ':' && qualified[first - 1] != ' ') --first;
  std::array<char, prefix.size() + qualified.size() + 1> name{};
  std::size_t size = 0;
  for (const char letter : prefix) name[size++] = letter;
  for (const char letter : qualified.substr(first)) name[size++] = letter;
  return name;
}();

template <class E>
struct AnswerTraits<Answer<E>> {
  using Message = E;

  static void fill(void* record, const std::string& world, const Verdict& verdict,
                   const void* message) {
    Answer<E>& answer = *static_cast<Answer<E>*>(record);
    answer.world = world;
    answer.outcome = verdict.outcome;
    answer.reason = verdict.reason;
    answer.message = copy_of(*static_cast<const E*>(message));
    if constexpr (requires { typename E::Reply; }) {
      if (!verdict.reply) return;
      answer.reply = copy_of(*static_cast<const typename E::Reply*>(verdict.reply->record()));
    }
  }
};

}  // namespace detail

/// Describes Answer<E> as ORRERY_EVENT would, which cannot take a template.
template <detail::Message E>
constexpr auto orrery_describe(detail::Tag<Answer<E>> /*type*/) {
  using A = Answer<E>;
  using Origin = detail::Member<std::string, &A::world>;
  using Outcome = detail::Member<Verdict::Outcome, &A::outcome>;
  using Reason = detail::Member<std::string, &A::reason>;
  using Message = detail::Member<E, &A::message>;
  const char* const name = detail::answer_name<E>.data();
  const char* const file = detail::description_of<E>.file;
  if constexpr (requires { typename E::Reply; }) {
    using Reply = detail::Member<decltype(A::reply), &A::reply>;
    return detail::Description<detail::Members<Origin, Outcome, Reason, Message, Reply>>{
        name, file, detail::Role::event, {"world", "outcome", "reason", "message", "reply"}};
  } else {
    return detail::Description<detail::Members<Origin, Outcome, Reason, Message>>{
        name, file, detail::Role::event, {"world", "outcome", "reason", "message"}};
  }
}

}  // namespace orrery
