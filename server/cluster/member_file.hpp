#pragma once

#include <optional>

#include "journal/disk.hpp"

namespace orrery::server {

/// Says which member of which cluster a data directory is. Its name does not begin with 0, so a
/// backup leaves it out.
struct MemberFile {
  static constexpr const char* name = "member";

  std::uint64_t cluster_id = 0;
  std::uint64_t id = 0;
  /// False while a world is being made or fetched. The directory's files may then be replaced.
  bool complete = false;
  std::string cluster_name{};

  /// Returns nothing if there is none. These two throw `std::runtime_error`.
  static std::optional<MemberFile> read(Disk& disk);
  /// It is on disk when this returns.
  void write(Disk& disk) const;
};

}  // namespace orrery::server
