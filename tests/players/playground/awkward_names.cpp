// Names that C++ allows, and that mean something else in JavaScript or in the generated module.

#include <orrery/players.hpp>

#include "types.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
namespace playground {
namespace awkward {

enum class number : std::uint8_t { __proto__, constructor, in };
/// The playground has another enum of this name.
enum class Item : std::uint8_t { rope, lamp };

struct Inner {
  std::int32_t polluted = 0;
};
ORRERY_STRUCT(Inner, polluted);

struct function {
  Inner __proto__;
  std::string constructor;
  number toString = number::in;
  std::vector<std::optional<std::array<Item, 2>>> length;
};
ORRERY_COMPONENT(function, __proto__, constructor, toString, length);

struct __proto__ {};
ORRERY_COMPONENT(__proto__);

struct Game {
  std::int32_t then = 5;
};
ORRERY_RESOURCE(Game, then);

struct ReadonlyMap {};
ORRERY_RELATION(ReadonlyMap);

struct NoteReply {};
ORRERY_EVENT(NoteReply);

struct await {
  function let;
};
ORRERY_INPUT(await, let);

}  // namespace awkward

void declare_awkward_names(App& app) {
  Players players(app);
  players.show<awkward::function>();
  players.show<awkward::__proto__>();
  players.show<awkward::Game>();
  players.show<awkward::ReadonlyMap>();
  players.send_to_all<awkward::NoteReply>();
  players.accept<awkward::await>();
  app.on<awkward::await>([](Transaction& tx, const awkward::await& input) {
    tx.set(tx.sender(), input.let, awkward::__proto__{});
  });
}

}  // namespace playground
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
