// Each shared library lists, as it is loaded, the types that its code names anywhere. So a plugin's
// types are all known before a stored world is restored, even one that only a command uses.
#pragma once

namespace orrery::detail {

struct Definition;

struct Mention {
  Definition (*define)();
  const Mention* next;
};

[[gnu::visibility("hidden")]] inline const Mention* last_mention = nullptr;

template <Definition (*Define)()>
struct [[gnu::visibility("hidden")]] Mentioned : Mention {
  Mentioned() noexcept : Mention{Define, last_mention} { last_mention = this; }
  static const Mentioned instance;
};

template <Definition (*Define)()>
const Mentioned<Define> Mentioned<Define>::instance;

}  // namespace orrery::detail
