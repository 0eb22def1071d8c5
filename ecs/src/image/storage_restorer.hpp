#pragma once

#include "image/migration.hpp"

namespace orrery::detail {

/// Reads the sections of an image that fill a Storage. It notifies no observers.
class StorageRestorer {
 public:
  StorageRestorer(AppState& state, ImageReader& in, Migration& migration)
      : core_(state.core),
        storage_(core_.storage),
        schedule_(state.schedule),
        in_(in),
        migration_(migration) {}

  /// Clears the storage, then restores the entity slots and the archetypes.
  void restore_entities();
  void restore_sparse(const TypeMapping& mapping);
  void restore_links(const TypeMapping& mapping);
  void restore_resource(const TypeMapping& mapping);
  /// Reserves the entity's slot. Throws if the image has used that slot already.
  void claim(Entity entity);
  /// The changes that any of the image's archetypes tracked.
  [[nodiscard]] std::span<const TrackedChange> tracked() const { return tracked_; }

 private:
  /// A TrackedChange whose type is a stored one.
  struct StoredTrackedChange {
    const TypeMapping* mapping;
    TrackedChange::Kind kind;
  };
  /// Values that are still to be copied. Their address may change until all rows are appended.
  struct BorrowedCells {
    std::span<const std::byte> from;
    RowRange rows;
    const Type* type;
    const FieldLayout* field;
  };

  void restore_archetype();
  void append_rows(Archetype& archetype, std::size_t rows);
  void restore_columns(const TypeMapping& mapping);
  void restore_cells(const Type& type, const FieldLayout& field, RowRange rows);
  void restore_change_ticks(StoredTrackedChange change);
  void require_alive(std::span<const Entity> entities) const;
  void set_change_tick(Entity entity, TrackedChange change, std::uint32_t change_tick);

  WorldCore& core_;
  Storage& storage_;
  Schedule& schedule_;
  ImageReader& in_;
  Migration& migration_;
  /// The entities of the current block, and their rows, which may span several chunks.
  std::vector<Entity> entities_;
  std::vector<RowRange> ranges_;
  std::vector<BorrowedCells> borrowed_;
  std::vector<TrackedChange> tracked_;
};

}  // namespace orrery::detail
