#pragma once

#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

namespace orrery::load {

/// Checks what one Observe stream delivered against the writes that the daemon acknowledged.
///
/// Each entity that this run spawned must pass every Stage once, in order, and a write's
/// notifications must have arrived by the time the stream reports the write's revision. A
/// notification may overtake its acknowledgement, so stages are recorded for every entity and
/// verified later. Memory is proportional to the number of live entities.
class Audit {
 public:
  enum class Stage : std::uint8_t { spawned, added, removed, despawned };
  enum class Write : std::uint8_t { spawn, despawn };

  struct Counts {
    std::uint64_t expected = 0;
    std::uint64_t lost = 0;
    /// Counts the notifications that were repeated, or that came after a later stage.
    std::uint64_t disordered = 0;
  };

  /// The caller must report writes in the order of their revisions.
  void acknowledged(Write write, std::uint64_t revision, std::vector<std::uint64_t> entities);
  void notified(Stage stage, std::uint64_t entity);
  /// Records that the stream claims to have sent everything up to `revision`.
  void reached(std::uint64_t revision);

  /// Returns whether the stream has reached every acknowledged write.
  [[nodiscard]] bool caught_up() const;
  /// Verifies the remaining writes against the notifications that have arrived.
  Counts finish();

 private:
  struct Acknowledgement {
    Write write;
    std::uint64_t revision;
    std::vector<std::uint64_t> entities;
  };
  /// Records which stages the stream has delivered for one entity.
  struct EntityState {
    unsigned stages = 0;
    unsigned disordered = 0;
    bool acknowledged = false;
  };

  void verify(const Acknowledgement& acknowledgement);

  std::deque<Acknowledgement> pending_;
  std::unordered_map<std::uint64_t, EntityState> entities_;
  std::vector<std::uint64_t> newly_despawned_;
  std::uint64_t revision_ = 0;
  Counts counts_;
};

}  // namespace orrery::load
