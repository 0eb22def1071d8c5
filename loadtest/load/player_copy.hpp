#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "load/view_copy.hpp"
#include "load/wire_readers.hpp"

namespace orrery::load {

/// Keeps a player's copy of the world, by decoding frames. The schema must show one component, with
/// three floats of this precision.
class PlayerCopy {
 public:
  static constexpr double precision = 1.0 / 64;

  /// Returns the number of entities that entered or moved. Throws if the frame is malformed.
  std::uint64_t apply(std::string_view frame);

  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  [[nodiscard]] std::uint64_t controlled() const { return controlled_; }
  /// Whether the last frame held every change.
  [[nodiscard]] bool complete() const { return complete_; }
  [[nodiscard]] std::size_t size() const;
  /// Counts the entities that are missing, surplus, or off by more than half the precision.
  [[nodiscard]] std::uint64_t mismatches(std::span<const EntityPosition> expected) const;

 private:
  struct Slot {
    /// It is 0 in an empty slot.
    std::uint64_t entity = 0;
    bool has_position = false;
    std::array<std::uint64_t, 3> count{};
    std::array<std::uint64_t, 3> step{};

    /// Returns whether the position is new.
    bool read_changes(FrameReader& reader);
    [[nodiscard]] bool is_at(const Position& position) const;
  };

  Slot& slot_at(std::uint64_t number);

  std::vector<Slot> slots_;
  std::uint64_t tick_ = 0;
  std::uint64_t controlled_ = 0;
  bool complete_ = false;
};

}  // namespace orrery::load
