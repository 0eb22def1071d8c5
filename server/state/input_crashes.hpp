#pragma once

#include <cstdint>
#include <map>
#include <orrery/host/game_code.hpp>
#include <set>
#include <span>
#include <string>

namespace orrery {
class App;
}

namespace orrery::server {

/// The finding that an input or a timer crashed the process, as the journal stores it.
struct Blame {
  /// The timeline of the run that crashed.
  std::uint64_t crash = 0;
  std::string type;
  std::uint64_t arrival = 0;
  std::uint64_t digest = 0;
  TimerId timer{};
  /// The input's sender or the timer's owner, or else that of the transaction which led to it.
  Entity sender;
  /// The reason in the input's verdict.
  std::string reason;
  /// Whether the crash counts against the type and the sender. It does not once the world has
  /// migrated.
  bool counts = true;

  [[nodiscard]] host::InputId input() const { return {type, arrival, digest, timer}; }
};

/// The crashes that each type of input and each sender has caused, since an operator last allowed
/// it or the world last migrated. Journals depend on these rules and their numbers.
struct InputCrashes {
  /// A sender counts once, so that no one sender can have a type refused for all the others.
  struct OfType {
    std::set<Entity> senders;
    std::uint32_t without_sender = 0;

    [[nodiscard]] std::uint32_t crashes() const {
      return static_cast<std::uint32_t>(senders.size()) + without_sender;
    }
    [[nodiscard]] bool refused() const { return crashes() >= 3; }
    bool operator==(const OfType&) const = default;
  };

  struct OfSender {
    std::uint32_t crashes = 0;

    [[nodiscard]] bool suspended() const { return crashes >= 2; }
    bool operator==(const OfSender&) const = default;
  };

  /// A player may have no entity, or a new one in each session.
  struct OfAccount : OfSender {
    /// Those of its latest crash. Allowing either allows the account too.
    std::string type;
    Entity sender;

    bool operator==(const OfAccount&) const = default;
  };

  std::map<std::string, OfType> by_type;
  std::map<Entity, OfSender> by_sender;
  std::map<std::string, OfAccount> by_account;
  /// The crash that was blamed last, so that none is blamed twice.
  std::uint64_t last_blamed = 0;

  /// `accounts` are the players whose input it was, or who control its sender.
  void count(const Blame& blame, std::span<const std::string> accounts);
  /// Clears the count of a type, or of a sender.
  void allow(const std::string& type, Entity sender);
  [[nodiscard]] bool is_suspended(const std::string& account) const;
  [[nodiscard]] bool is_suspended(Entity sender) const;
  bool operator==(const InputCrashes&) const = default;

  /// These two keep from the next tick what must not reach game code.
  void fail_refused_types(App& app) const;
  void fail_suspended_senders(App& app) const;
};

}  // namespace orrery::server
