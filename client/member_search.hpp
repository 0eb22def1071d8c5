#pragma once

#include "client/probes.hpp"

namespace orrery::client {

/// How long a call waits in silence before the client asks whether its member is still there.
constexpr std::chrono::milliseconds probe_after{250};
/// How long a member may then leave that unanswered.
constexpr std::chrono::milliseconds silence_limit{1000};

/// Which members can serve a call.
enum class Need { any_member, own_writes, leader };

/// Finds a member for each attempt at one call. Only a member that has just answered a probe is
/// chosen, so a call that cannot be repeated is not lost on one that was already dead or frozen.
class MemberSearch {
 public:
  MemberSearch(const Members& members, Need need)
      : members_(members), need_(need), probes_(members) {}

  /// Returns null at the deadline.
  [[nodiscard]] ConnectionPtr next(Deadline deadline);
  [[nodiscard]] std::string failures() const { return probes_.failures(); }

 private:
  [[nodiscard]] ConnectionPtr choose(Deadline::duration waited) const;

  const Members& members_;
  Need need_;
  Probes probes_;
};

/// Returns whether to leave `member` for another: it answers no probe within `limit` while another
/// does, or another has taken over. It returns false as soon as the member answers.
[[nodiscard]] bool has_fallen_silent(const Members& members, const ConnectionPtr& member,
                                     Deadline::duration limit);

}  // namespace orrery::client
