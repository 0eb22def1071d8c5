#pragma once

#include <orrery/host/image.hpp>
#include <span>
#include <string>

#include "journal/directory_listing.hpp"
#include "journal/wire_codec.hpp"
#include "state/checkpoint.hpp"

namespace orrery::server {

/// When it returns, the file is in place and on disk.
SnapshotInfo write_snapshot(Disk& disk, const Checkpoint& checkpoint,
                            std::span<const std::byte> image, const WireCodec& codec);

/// A snapshot that has been read and found whole. It stays compressed.
class SnapshotFile {
 public:
  /// Throws CorruptionError.
  SnapshotFile(Disk& disk, const SnapshotInfo& info);
  SnapshotFile(const SnapshotFile&) = delete;
  SnapshotFile& operator=(const SnapshotFile&) = delete;

  [[nodiscard]] const Checkpoint& checkpoint() const { return checkpoint_; }
  /// It must not outlive this.
  [[nodiscard]] host::ImageStream open_image() const;

 private:
  [[nodiscard]] host::ImageStream open_frame(std::string_view frame) const;

  std::string path_;
  std::string bytes_;
  std::string_view image_frame_;
  Checkpoint checkpoint_;
};

}  // namespace orrery::server
