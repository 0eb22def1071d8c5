// How a member that is not in sync takes over at an operator's word. That loses writes, so it first
// gives every member that has them the time to show itself.

#include "base/log.hpp"
#include "cluster/member.hpp"

namespace orrery::server {

bool Member::is_forced(std::uint64_t epoch) const {
  return settings_.cluster.force_epoch == epoch && !force_refused_;
}

void Member::refuse_force() {
  force_refused_ = true;
  log::write(log::Level::error,
             "--cluster-force-epoch is ignored, as the leader is alive or another member is being "
             "forced");
}

// The challenge goes by the coordinator, since a fault in the links may be why the operator took
// the leader for dead.
void Member::challenge(const v1::ClusterRecord& record) {
  v1::ClusterRecord next = record;
  if (record.challenger() == directory_->id()) return force_when_unopposed(std::move(next));
  if (unopposed_since_) return refuse_force();
  next.set_challenger(directory_->id());
  record_.propose(std::move(next));
}

void Member::force_when_unopposed(v1::ClusterRecord next) {
  if (!unopposed_since_) unopposed_since_ = context_.now;
  if (context_.now - *unopposed_since_ < 2 * context_.timeout()) return;
  log::write(log::Level::warn, "taking over by force, so what this member lacks is lost");
  next.clear_in_sync();
  campaign(std::move(next));
}

}  // namespace orrery::server
