#pragma once

#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

namespace orrery::load {

/// Checks what one Observe stream delivered against the writes that the daemon acknowledged.
///
/// Each of our entities must pass every Step once, in order, and a write's steps must have arrived
/// by the time the stream claims its revision. A notification may overtake its acknowledgement, so
/// steps are noted for every entity and judged later. Memory follows the entities that are alive.
class Audit {
 public:
  enum class Step : std::uint8_t { spawned, added, removed, despawned };
  enum class Write : std::uint8_t { spawn, despawn };

  struct Counts {
    std::uint64_t expected = 0;
    std::uint64_t lost = 0;
    /// Repeated, or after a step that should have followed.
    std::uint64_t disordered = 0;
  };

  /// Writes come in the order of their revisions.
  void acknowledged(Write write, std::uint64_t revision, std::vector<std::uint64_t> entities);
  void notified(Step step, std::uint64_t entity);
  /// The stream claims to have sent everything up to `revision`.
  void reached(std::uint64_t revision);

  /// Whether the stream has reached every acknowledged write.
  [[nodiscard]] bool caught_up() const;
  /// Judges the remaining writes by what has arrived.
  Counts finish();

 private:
  struct Acknowledgement {
    Write write;
    std::uint64_t revision;
    std::vector<std::uint64_t> entities;
  };
  struct Trail {
    unsigned steps = 0;
    unsigned disordered = 0;
    bool ours = false;
  };

  void judge(const Acknowledgement& acknowledgement);

  std::deque<Acknowledgement> pending_;
  std::unordered_map<std::uint64_t, Trail> trails_;
  std::vector<std::uint64_t> newly_despawned_;
  std::uint64_t revision_ = 0;
  Counts counts_;
};

}  // namespace orrery::load
