#pragma once

#include "image/migration.hpp"

namespace orrery::detail {

/// Reads the sections of an image that fill a Storage. It notifies nobody.
class StorageRestorer {
 public:
  StorageRestorer(Core& core, ImageReader& in, Migration& migration)
      : core_(core), storage_(core.storage), in_(in), migration_(migration) {}

  /// Empties the storage first.
  void restore_entities();
  void restore_sparse(const Route& route);
  void restore_links(const Route& route);
  void restore_resource(const Route& route);
  /// Takes a slot that nothing else in the image has.
  void claim(Entity entity);

 private:
  struct StoredTrack {
    const Route* route;
    Track::Of of;
  };

  void restore_archetype();
  void append_rows(Archetype& archetype, std::size_t rows);
  void restore_columns(const Route& route);
  void restore_stamps(StoredTrack track);
  void require_alive(std::span<const Entity> entities) const;
  void stamp(Entity entity, Track track, std::uint32_t stamp);

  Core& core_;
  Storage& storage_;
  ImageReader& in_;
  Migration& migration_;
  /// Of the block in hand, which may lie in several chunks.
  std::vector<Entity> entities_;
  std::vector<Run> runs_;
};

}  // namespace orrery::detail
