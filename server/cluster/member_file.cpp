#include "cluster/member_file.hpp"

#include <fmt/core.h>

#include <sstream>

#include "journal/framing.hpp"

namespace orrery::server {

std::optional<MemberFile> MemberFile::read(Disk& disk) {
  if (!disk.list().contains(name)) return std::nullopt;
  MemberFile file;
  std::istringstream text(disk.read(name, 0));
  if (text >> std::hex >> file.cluster_id >> file.id >> file.complete >> file.cluster_name)
    return file;
  throw CorruptionError(disk.path_of(name) + " is damaged; remove it to join as a new member");
}

void MemberFile::write(Disk& disk) const {
  write_atomically(disk, name, [&](File& file) {
    file.write(fmt::format("{:016x} {:016x} {:d} {}\n", cluster_id, id, complete, cluster_name));
  });
}

}  // namespace orrery::server
