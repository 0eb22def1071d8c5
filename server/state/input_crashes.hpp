#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <orrery/host/game_code.hpp>
#include <string>

namespace orrery::server {

/// The finding that an input crashed the process, as the journal stores it.
struct Blame {
  /// The position of an input that was lost with the tail of the journal.
  static constexpr std::int64_t no_position = std::numeric_limits<std::int64_t>::max();

  /// The timeline of the run that crashed.
  std::uint64_t crash = 0;
  std::string type;
  std::int64_t position = 0;
  std::uint64_t digest = 0;
  /// The reason in the input's verdict.
  std::string reason;
  /// Whether the crash counts against the type. It does not once the world has migrated.
  bool counts = true;

  [[nodiscard]] host::InputId input() const { return {type, position, digest}; }
};

/// How often each type of input has crashed the process, since an operator last allowed it or the
/// world last migrated.
struct InputCrashes {
  /// A type with this many crashes is refused. Journals depend on the number.
  static constexpr std::uint32_t limit = 3;

  std::map<std::string, std::uint32_t> by_type;
  /// The crash that was blamed last, so that none is blamed twice.
  std::uint64_t last_blamed = 0;
};

}  // namespace orrery::server
