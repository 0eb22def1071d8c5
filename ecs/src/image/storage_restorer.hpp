#pragma once

#include "image/migration.hpp"

namespace orrery::detail {

/// Reads the sections of an image that fill a Storage. It notifies nobody.
class StorageRestorer {
 public:
  StorageRestorer(WorldCore& core, ImageReader& in, Migration& migration)
      : core_(core), storage_(core.storage), in_(in), migration_(migration) {}

  /// Empties the storage first.
  void restore_entities();
  void restore_sparse(const TypeMapping& mapping);
  void restore_links(const TypeMapping& mapping);
  void restore_resource(const TypeMapping& mapping);
  /// Takes a slot that nothing else in the image has.
  void claim(Entity entity);

 private:
  struct StoredTrackedChange {
    const TypeMapping* mapping;
    TrackedChange::Kind kind;
  };

  void restore_archetype();
  void append_rows(Archetype& archetype, std::size_t rows);
  void restore_columns(const TypeMapping& mapping);
  void restore_change_ticks(StoredTrackedChange change);
  void require_alive(std::span<const Entity> entities) const;
  void set_change_tick(Entity entity, TrackedChange change, std::uint32_t change_tick);

  WorldCore& core_;
  Storage& storage_;
  ImageReader& in_;
  Migration& migration_;
  /// Of the block in hand, which may lie in several chunks.
  std::vector<Entity> entities_;
  std::vector<RowRange> ranges_;
};

}  // namespace orrery::detail
