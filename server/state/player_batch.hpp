#pragma once

#include <cstdint>
#include <orrery/scalar.hpp>
#include <string>
#include <variant>
#include <vector>

#include "state/identity.hpp"

namespace orrery::server {

/// Names one client's run of inputs to an account. It is random, and never 0.
using StreamId = std::uint64_t;

/// What players did between two ticks, in order, as the journal stores it.
struct PlayerBatch {
  struct Join {
    Identity identity;
    /// The stream that the client asks to resume, and how far it has that stream's verdicts.
    StreamId stream = 0;
    std::uint64_t acknowledged = 0;
    /// The stream that it gets if it cannot resume.
    StreamId new_stream = 0;
  };

  struct Input {
    StreamId stream = 0;
    std::uint64_t sequence = 0;
    std::uint64_t acknowledged = 0;
    std::string type;
    /// Each field in turn, packed.
    Bytes value;
    /// Whether it was based on a tick that a crash lost.
    bool stale = false;
  };

  struct Leave {
    std::string account;
    bool kicked = false;
    std::string reason{};
  };

  using Entry = std::variant<Join, Input, Leave>;

  std::vector<Entry> entries;
};

/// Estimates the memory that the entry takes.
inline std::size_t entry_bytes(const PlayerBatch::Entry& entry) {
  std::size_t bytes = sizeof entry;
  if (const auto* input = std::get_if<PlayerBatch::Input>(&entry)) bytes += input->value.size();
  if (const auto* join = std::get_if<PlayerBatch::Join>(&entry)) {
    for (const auto& [name, claim] : join->identity.claims) {
      bytes += 2 * sizeof(std::string) + name.size() + claim.size();
    }
  }
  return bytes;
}

}  // namespace orrery::server
