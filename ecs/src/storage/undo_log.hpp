#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "orrery/observer.hpp"
#include "storage/record_arena.hpp"
#include "storage/storage.hpp"

namespace orrery::detail {

/// Changes a Storage in steps that can be taken back. Changes apply in place, so that every way of
/// reading sees them. A rollback undoes the steps from the last to the first, which restores
/// values, change ticks, the next ids, and the order of rows, links and archetypes.
///
/// What a step removes is only unlinked, and is destroyed at the commit. A despawned entity keeps
/// its slot until then, so that no spawn takes it.
class UndoLog {
 public:
  /// A handle was taken, from the free list or by adding a slot.
  struct Reserved {
    Entity entity;
    bool new_slot;
  };
  /// A reserved entity got its row.
  struct Spawned {
    Entity entity;
  };
  /// A reserved entity will not be spawned.
  struct Abandoned {
    Entity entity;
  };
  /// An entity that another log or an earlier transaction has despawned was made reserved again.
  struct Revived {
    Entity entity;
  };
  /// The Saved steps of its table components come directly before it.
  struct Despawned {
    Entity entity;
    RowRange row;
  };
  /// An entity left this row for another archetype.
  struct Moved {
    Entity entity;
    RowRange row;
  };
  /// A component's value and change ticks, before they were overwritten or lost. A change tick is 0
  /// if it is not to be restored.
  struct Saved {
    Entity entity;
    const Type* type;
    void* record;
    std::uint32_t changed = 0;
    std::uint32_t added = 0;
  };
  /// The value of a resource or a link, before it was overwritten.
  struct SavedRecord {
    const Type* type;
    void* original;
    void* record;
  };
  /// For a table component, these two only say what happened: other steps undo it.
  struct Added {
    Entity entity;
    const Type* type;
  };
  struct Removed {
    Entity entity;
    const Type* type;
    /// The value and the change ticks that it had.
    void* record;
    std::uint32_t changed;
    std::uint32_t added;
  };
  struct Linked {
    RelationStore* store;
    RelationEntry* link;
  };
  struct Unlinked {
    RelationStore* store;
    RelationEntry* link;
    Cause cause;
  };
  struct TimerSet {
    TimerEntry* timer;
  };
  struct TimerCancelled {
    TimerEntry* timer;
  };
  using Step = std::variant<Saved, SavedRecord, Reserved, Spawned, Abandoned, Revived, Despawned,
                            Moved, Added, Removed, Linked, Unlinked, TimerSet, TimerCancelled>;

  explicit UndoLog(Storage& storage) : storage_(storage) {}

  /// Whether a transaction is open, so that every change must go through the log.
  bool recording = false;

  [[nodiscard]] std::span<const Step> steps() const { return steps_; }
  /// Whether any step added or removed an entity, a component or a link.
  [[nodiscard]] bool changes_structure() const { return archetype_count_.has_value(); }

  // The caller may overwrite a value once it is saved.

  /// The entity must have the component.
  void save(Entity entity, const Type& type);
  /// Acts as `save`, for a component that is stored by field, and whose changes are not tracked.
  [[gnu::always_inline]] void save_fields(Entity entity, const Type& type, RowRange row) {
    steps_.emplace_back(Saved{entity, &type, copy_fields(type, row)});
  }
  /// A resource is saved only once.
  void save_resource(const Type& type);
  void save_link(const Type& type, RelationEntry& link) { save_record(type, link.record()); }
  /// Saves the components of `refs` that the entity has, and adds the others with their defaults.
  void prepare_set(Entity entity, std::span<const ComponentRef> refs);

  [[nodiscard]] Entity reserve();
  void abandon(Entity entity);
  void revive(Entity entity);
  /// Gives reserved entities their rows, and their sparse components with the defaults.
  void spawn(std::span<const Entity> entities, std::span<const ComponentRef> refs);
  /// The entity must have no links. Its timers are cancelled.
  void despawn(Entity entity);
  /// The entity must have the component.
  void remove(Entity entity, const Type& type);
  void link(RelationStore& store, Entity source, Entity target, const void* record);
  void unlink(RelationStore& store, RelationEntry& link, Cause cause);
  /// Notes the latest timer.
  void note_timer(TimerEntry& timer) { steps_.emplace_back(TimerSet{&timer}); }
  void cancel_timer(TimerEntry& timer);

  /// Gives a component the change ticks that it once had. It must have been saved or added.
  void restore_change_ticks(const Saved& step);

  /// Each of these two empties the log.
  void roll_back();
  void commit() {
    if (owns_memory_ || changes_structure()) release_steps();
    clear();
  }

 private:
  [[gnu::always_inline]] void* copy_fields(const Type& type, RowRange row) {
    const Layout& layout = type.layout();
    void* const record = arena_.allocate(layout.size(), layout.alignment());
    for (const FieldLayout& field : layout.fields()) {
      visit_width(field.bytes, [&]<class Bits>(Tag<Bits>) {
        std::memcpy(field.address_in(record), row.chunk->cell(type, field, row.row), sizeof(Bits));
      });
    }
    return record;
  }
  [[nodiscard]] void* copy_record(const Type& type, const void* record);
  void save_record(const Type& type, void* original);
  /// Makes a live or reserved entity dead until the log ends, and cancels its timers.
  void hide(Entity entity);
  void add_sparse(Entity entity, const Type& type);
  void begin_structural_change();
  /// Saves the `newest` of the change ticks that a change of the archetype's rows could raise.
  void save_newest(const Archetype& archetype);
  void save_newest(const Chunk& chunk);
  void note_move(Entity entity, RowRange row, const Archetype& destination);

  void refresh_indexes();
  void undo(const Reserved& step);
  void undo(const Spawned& step);
  void undo(const Abandoned& step);
  void undo(const Revived& step);
  void undo(const Despawned& step);
  void undo(const Moved& step);
  void undo(const Saved& step);
  static void undo(const SavedRecord& step);
  void undo(const Added& step);
  void undo(const Removed& step);
  static void undo(const Linked& step);
  static void undo(const Unlinked& step);
  void undo(const TimerSet& step);
  void undo(const TimerCancelled& step);
  /// Destroys what the steps kept for a rollback, and frees the slots of the despawned.
  void release_steps();
  void clear() {
    steps_.clear();
    newest_ticks_.clear();
    saved_resources_.clear();
    arena_.clear();
    archetype_count_.reset();
    owns_memory_ = false;
  }

  Storage& storage_;
  std::vector<Step> steps_;
  RecordArena arena_;
  /// ChangeTicks::newest decides which chunks get a job, so it is restored too.
  std::vector<std::pair<ChangeTicks*, std::uint32_t>> newest_ticks_;
  std::vector<const Type*> saved_resources_;
  /// The number of archetypes before the first change of structure.
  std::optional<std::size_t> archetype_count_;
  /// Whether a step holds a timer, or a copy that owns memory.
  bool owns_memory_ = false;
};

}  // namespace orrery::detail
