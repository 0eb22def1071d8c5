#pragma once

#include <deque>

#include "players/player_frame.hpp"
#include "players/replica_slot.hpp"

namespace orrery::server {

/// Makes one connection's frames: the changes to its client's copy, as far as its bandwidth allows.
class FrameEncoder {
 public:
  struct Result {
    std::size_t updates = 0;
    /// False if the budget left something out.
    bool complete = true;
  };

  /// The bandwidth is counted in ticks, so that a world which is stepped gives the same frames.
  FrameEncoder(double bytes_per_tick, double burst_bytes)
      : bytes_per_tick_(bytes_per_tick), burst_bytes_(burst_bytes), credit_(burst_bytes) {}

  /// Appends a frame to the message, unless it would tell the client nothing. The frame must have
  /// been materialized.
  Result encode(const PlayerFrame& frame, std::string& message);

  /// Lets go of what it shares with other encoders, which a stalled client must not keep alive.
  void stop_sharing();

 private:
  using Likeness = ReplicaSlot::Likeness;

  struct Slot {
    /// Empty while the slot is equal to its shared baseline.
    ReplicaSlot copy;
    /// Null in a free slot, and in slot 0.
    Entity entity;
    float priority = 0;
    /// Whether the client knows of the entity. One that waits for bandwidth has a slot already.
    bool sent = false;
  };

  struct Seen {
    Entity entity;
    std::uint32_t slot;
  };

  /// What lasts for one `encode`.
  struct Pass {
    const PlayerFrame& frame;
    BitWriter& out;
    /// By slot. One with no table is not in view.
    std::vector<SlotSource>& sources;
    std::deque<SlotSource::Override>& overrides;
    std::vector<Seen>& seen;
    /// The slots that are to be written.
    std::vector<std::uint32_t>& order;
    /// The part of the last frame's `seen` that this one has not reached.
    std::span<const Seen> expected;
    /// Null unless the frame has some.
    const SharedChanges* changes;
    /// That of the controlled entity, or 0 if the player sees nothing of it.
    std::uint32_t own_slot = 0;
    std::int64_t last_slot = -1;
    std::size_t updates = 0;
  };

  void see_all(Pass& pass, const ReplicaRows& nearby);
  void see_tables(Pass& pass, const ReplicaRows& rows, Reach reach);
  void see_range(Pass& pass, const SharedRange& range);
  /// Places the row, if the player may see any of it.
  void see(Pass& pass, const ReplicaRows& rows, SlotSource source);
  /// Gives the row a slot, unless an earlier view held the entity.
  void place(Pass& pass, Entity entity, const SlotSource& source);
  std::uint32_t slot_for(Pass& pass, Entity entity);
  std::uint32_t find_or_add_slot(Entity entity);
  /// Returns whether the client is told of any.
  bool write_leaves(Pass& pass);
  /// Returns whether all slots were looked at.
  bool write_updates(Pass& pass, double refill);
  /// Writes slots until the frame has `end` bits, and returns how many it has looked at.
  std::size_t write_slots(Pass& pass, std::span<const std::uint32_t> numbers, std::size_t end);
  /// Encodes a slot whose changes are its own.
  void write_slot(Pass& pass, std::uint32_t number);
  /// Gives the slot its own copy of what the client holds.
  void detach(std::uint32_t number);
  void gather_priority(const Pass& pass, std::span<const std::uint32_t> numbers);

  double bytes_per_tick_;
  double burst_bytes_;
  /// The bytes that may be sent now. It is negative after a value that was larger than that.
  double credit_;

  std::vector<Slot> slots_{1};
  /// By slot, how the client's copy compares with its baseline in `changes_`. It is apart from the
  /// slots, so that a frame of shared changes need not fetch those into the cache.
  std::vector<Likeness> likeness_{Likeness::different};
  /// Those of the last frame, if it had any.
  std::shared_ptr<const SharedChanges> changes_;
  std::vector<std::uint32_t> free_slots_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> slot_by_id_{{0, 0}};
  /// The rows of the last frame, in the order in which it saw them.
  std::vector<Seen> seen_;

  /// The tick of the last `encode`, and what the client was last told.
  std::uint64_t seen_tick_ = 0;
  std::uint64_t tick_ = 0;
  std::uint64_t applied_ = 0;
  Entity controlled_;
  bool complete_ = false;
  /// Whether the last frame changed something, so that the next must say if that has stopped.
  bool moving_ = true;
};

}  // namespace orrery::server
