#pragma once

#include <orrery/host/image.hpp>
#include <span>
#include <string>

#include "journal/directory_listing.hpp"
#include "journal/encoding.hpp"
#include "state/checkpoint.hpp"

namespace orrery::server {

/// Writes a snapshot atomically. It is on disk when this returns.
SnapshotInfo write_snapshot(Disk& disk, const Checkpoint& checkpoint,
                            std::span<const std::byte> image);

/// A snapshot that has been read and has passed its checksum. The image stays compressed.
class SnapshotFile {
 public:
  /// Throws CorruptionError.
  SnapshotFile(Disk& disk, const SnapshotInfo& info);
  SnapshotFile(const SnapshotFile&) = delete;
  SnapshotFile& operator=(const SnapshotFile&) = delete;

  [[nodiscard]] const Checkpoint& checkpoint() const { return checkpoint_; }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  /// The stream must not outlive this object.
  [[nodiscard]] host::ImageStream open_image() const;

 private:
  [[nodiscard]] host::ImageStream open_frame(std::string_view frame) const;

  std::string path_;
  std::string bytes_;
  std::string_view image_frame_;
  host::Format format_ = host::Format::current;
  Checkpoint checkpoint_;
};

}  // namespace orrery::server
