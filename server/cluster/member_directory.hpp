#pragma once

#include <functional>
#include <span>

#include "cluster/member_file.hpp"
#include "journal/manifest.hpp"
#include "journal/stored_file.hpp"

namespace orrery::server {

/// A member's data directory, and the id that stands for its contents. The id changes whenever the
/// directory may have lost something that was promised. Every call blocks on the disk, and throws
/// `std::runtime_error`.
class MemberDirectory {
 public:
  /// `cluster_id` is that of the record, if there is one. `rewind_to` is as in Rejoin.
  MemberDirectory(Disk& disk, std::string cluster_name, std::optional<std::uint64_t> cluster_id,
                  std::optional<std::uint64_t> rewind_to, std::uint64_t new_id);

  [[nodiscard]] std::uint64_t id() const { return id_; }
  /// The cluster whose world it holds, unless it is a copy or has never been in one.
  [[nodiscard]] std::optional<std::uint64_t> cluster_id() const;
  /// Whether a node can be opened on it.
  [[nodiscard]] bool has_world() const { return has_world_; }
  /// Whether it has a world of any kind, even one that is to be replaced.
  [[nodiscard]] bool has_files() const { return has_files_; }

  /// Stores the id, which must be on disk before a record names it. `manifest` is that of the open
  /// node, if there is one.
  void join(std::uint64_t cluster_id, Manifest* manifest = nullptr);
  /// Throws unless it is of that cluster, or of none.
  void require_cluster(std::uint64_t cluster_id) const;
  /// Removes what is left of a world, so that the node makes a new one. Then call `created`.
  void clear();
  void created();
  void install(std::uint64_t cluster_id, std::span<const StoredFile> files);

 private:
  Disk& disk_;
  std::string cluster_name_;
  std::optional<MemberFile> file_;
  std::uint64_t id_;
  bool has_files_;
  bool has_world_ = false;
};

}  // namespace orrery::server
