#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "orrery/detail/kernel.hpp"
#include "orrery/events.hpp"
#include "orrery/world.hpp"

namespace orrery {
namespace detail {

/// The input or the timer that a handler is running for.
struct Delivery {
  EventRef event;
  Entity sender;
  TimerId timer{};
  std::string_view origin{};
};

/// For an Answer, it has the `Message` that it answers, and a FillAnswer named `fill`.
template <class E>
struct AnswerTraits {};
using FillAnswer = void (*)(void* answer, const std::string& world, const Verdict& verdict,
                            const void* message);

}  // namespace detail

/// The world, as a handler sees it. Every change applies at once. If the handler refuses or throws,
/// all of them are undone, and nothing else hears of them. See App::on.
class Transaction : public World {
 public:
  /// Ends the handler, undoes its changes, and gives the sender the verdict `cancelled`.
  [[noreturn]] void refuse(std::string_view reason) const;

  /// The entity that the input was sent for, or the owner of the timer. It is null if there is
  /// none, and may be dead.
  [[nodiscard]] Entity sender() const { return delivery_->sender; }
  /// The timer that delivered the event, or `TimerId{}`.
  [[nodiscard]] TimerId timer() const { return delivery_->timer; }
  /// The name of the world that sent the message, or an empty string if it began in this one.
  [[nodiscard]] std::string_view origin() const { return delivery_->origin; }

  /// Sends an input or an event to another world, once the transaction has committed and is
  /// durable. It is handled there exactly once, and its Answer comes back. This refuses the
  /// transaction if the world is unknown, or if the outbox has no room.
  template <class E>
  void send(std::string_view world, const E& message) {
    send_record(world, event_type<E>(), &message, nullptr);
  }
  /// Acts as `send`, and moves the entity along, with its timers and all that cascades from it.
  /// They are despawned here, and come back under the same handles unless the message is accepted.
  template <class E>
  void hand_off(Entity entity, std::string_view world, const E& message) {
    send_record(world, event_type<E>(), &message, &entity);
  }

 private:
  friend struct detail::Param<Transaction>;

  explicit Transaction(World& world);
  void send_record(std::string_view world, const Type& type, const void* record,
                   const Entity* handed_off);

  const detail::Delivery* delivery_;
};

namespace detail {

template <>
struct Param<Transaction> : ParamBase {
  static constexpr unsigned call_sites = in_handler;

  explicit Param(Signature& signature) : transaction(*signature.world) {
    signature.exclusive = true;
  }
  [[nodiscard]] Transaction& argument(const IterContext& /*iter*/) { return transaction; }

  template <class E>
  [[nodiscard]] static const E& event_of(const Transaction& open) {
    return *static_cast<const E*>(open.delivery_->event.record);
  }

  Transaction transaction;
};

void reply_to_delivery(const Transaction& transaction, const void* value);

/// Makes a handler into a callable like a system's, which takes no event and returns nothing.
template <class E, class F, class R, class Tx, class Given, class... More, bool NoThrow>
auto as_handler_body(F handler, R (F::* /*call*/)(Tx, Given, More...) const noexcept(NoThrow)) {
  static_assert(std::is_same_v<Tx, Transaction&> && std::is_convertible_v<const E&, Given>,
                "a handler takes (Transaction&, const E&), and then any other parameters");
  return [handler = std::move(handler)](Transaction& transaction, More... more) {
    const E& event = Param<Transaction>::event_of<E>(transaction);
    if constexpr (std::is_void_v<R>) {
      static_assert(
          !requires { typename E::Reply; },
          "this input has a Reply, so its handler must return one");
      handler(transaction, event, more...);
    } else {
      static_assert(
          requires { typename E::Reply; },
          "a handler's return value is the reply; name its struct in the input, with `using "
          "Reply`");
      const typename E::Reply& reply = handler(transaction, event, more...);
      reply_to_delivery(transaction, &reply);
    }
  };
}

template <class E, class F>
auto as_handler_body(F handler) {
  if constexpr (std::is_pointer_v<F>) {
    return as_handler_body<E>([]<class R, class... A>(R (*function)(A...)) {
      return [function](A... arguments) -> R { return function(arguments...); };
    }(handler));
  } else {
    static_assert(
        requires { as_handler_body<E>(std::move(handler), &F::operator()); },
        "a handler takes (Transaction&, const E&), with no auto, and is not mutable");
    return as_handler_body<E>(std::move(handler), &F::operator());
  }
}

}  // namespace detail
}  // namespace orrery
