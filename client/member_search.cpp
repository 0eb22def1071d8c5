#include "client/member_search.hpp"

namespace orrery::client {
namespace {

bool is_up(Probes::Answer answer) {
  return answer == Probes::Answer::leads || answer == Probes::Answer::does_not_lead;
}

}  // namespace

ConnectionPtr MemberSearch::next(Deadline deadline) {
  const Deadline start = Deadline::clock::now();
  while (Deadline::clock::now() < deadline) {
    probes_.poll();
    if (ConnectionPtr member = choose(Deadline::clock::now() - start)) {
      probes_.forget(member);
      return member;
    }
  }
  return nullptr;
}

ConnectionPtr MemberSearch::choose(Deadline::duration waited) const {
  const std::vector<ConnectionPtr> members = members_.all();
  for (const ConnectionPtr& member : members) {
    if (need_ != Need::any_member && probes_.answer(member) == Probes::Answer::leads) return member;
  }
  // A standby is worth a write only because it may name a leader that the client does not know.
  if (need_ == Need::leader && waited < Probes::interval) return nullptr;
  for (const ConnectionPtr& member : members) {
    if (need_ == Need::own_writes && member != members_.route().has_writes) continue;
    const Probes::Answer answer = probes_.answer(member);
    if (is_up(answer)) return member;
    // Reads keep to the order of the list, unless a member is slow to answer.
    const bool awaited = answer == Probes::Answer::none_yet && waited < probe_after;
    if (need_ == Need::any_member && awaited) break;
  }
  return nullptr;
}

bool has_fallen_silent(const Members& members, const ConnectionPtr& member,
                       Deadline::duration limit) {
  const Deadline start = Deadline::clock::now();
  Probes probes(members);
  for (;;) {
    probes.poll();
    // A member that is shutting down refuses probes, and still answers the calls that it has.
    if (probes.answer(member) != Probes::Answer::none_yet) return false;
    const Deadline::duration waited = Deadline::clock::now() - start;
    for (const ConnectionPtr& other : members.all()) {
      const Probes::Answer answer = probes.answer(other);
      if (is_up(answer) && waited >= (answer == Probes::Answer::leads ? limit / 2 : limit)) {
        return true;
      }
    }
    if (waited >= limit) return false;
  }
}

}  // namespace orrery::client
