#pragma once

#include "orrery/v1/cluster.pb.h"

namespace orrery::cli {

/// Returns null if the member that answered knows of no leader.
inline const v1::ClusterMember* leader_of(const v1::GetClusterResponse& cluster) {
  for (const v1::ClusterMember& member : cluster.members()) {
    if (member.role() == v1::ClusterMember::ROLE_LEADER) return &member;
  }
  return nullptr;
}

}  // namespace orrery::cli
