#include "cluster/member_directory.hpp"

#include <fmt/core.h>

#include <orrery/host/quote.hpp>

#include "base/log.hpp"
#include "journal/world_files.hpp"

namespace orrery::server {

MemberDirectory::MemberDirectory(Disk& disk, std::string cluster_name,
                                 std::optional<std::uint64_t> cluster_id,
                                 std::optional<std::uint64_t> rewind_to, std::uint64_t new_id)
    : disk_(disk),
      cluster_name_(std::move(cluster_name)),
      file_(MemberFile::read(disk)),
      id_(new_id),
      has_files_(DirectoryListing(disk).has_world()) {
  if (file_ && has_files_ && file_->cluster_name != cluster_name_) {
    throw std::runtime_error(
        fmt::format("{} holds the world of another cluster, {}; give this daemon that name, or an "
                    "empty directory",
                    disk.path_of(""), host::quote(file_->cluster_name)));
  }
  if (cluster_id) require_cluster(*cluster_id);
  if (file_ && file_->complete && !(has_files_ && has_original_manifest(disk))) {
    log::write(log::Level::warn,
               "the data directory has been wiped, restored or copied, so it is a new member");
    disk.remove(MemberFile::name);
    disk.sync();
    file_.reset();
  }
  has_world_ = has_files_ && (!file_ || file_->complete);
  // A world that must be fetched afresh stays as it is, until the new one has arrived.
  if (rewind_to && !(has_world_ && rewind_world(disk, *rewind_to))) {
    has_world_ = false;
  } else if (file_) {
    id_ = file_->id;
  }
}

std::optional<std::uint64_t> MemberDirectory::cluster_id() const {
  return file_ && has_files_ ? std::optional(file_->cluster_id) : std::nullopt;
}

void MemberDirectory::require_cluster(std::uint64_t cluster_id) const {
  if (this->cluster_id().value_or(cluster_id) == cluster_id) return;
  throw std::runtime_error(fmt::format(
      "{} holds the world of another cluster of the same name. If the coordinator has "
      "lost this one's record, and an empty daemon has made a new world since, stop that "
      "daemon and delete its record. No file was changed",
      disk_.path_of("")));
}

void MemberDirectory::join(std::uint64_t cluster_id, Manifest* manifest) {
  if (file_ && file_->cluster_id == cluster_id && file_->id == id_) return;
  // This makes a copy of a directory an original.
  if (manifest != nullptr) manifest->write();
  file_ = MemberFile{cluster_id, id_, has_world_, cluster_name_};
  file_->write(disk_);
}

void MemberDirectory::clear() { replace_world(disk_, {}); }

void MemberDirectory::created() {
  has_files_ = has_world_ = file_.value().complete = true;
  file_->write(disk_);
}

void MemberDirectory::install(std::uint64_t cluster_id, std::span<const StoredFile> files) {
  join(cluster_id);
  replace_world(disk_, files);
  created();
}

}  // namespace orrery::server
