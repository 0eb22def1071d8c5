#pragma once

#include "base/link.hpp"
#include "cluster/member_context.hpp"

namespace orrery::server {

/// A standby's end of its link to one leader. It gives the node the leader's records, or gathers
/// the files of a world. Once it is destroyed, that leader hears of nothing more, and so can
/// promise nothing more while the record lists this standby. Only the cluster thread may use it.
class Follower : public std::enable_shared_from_this<Follower> {
 public:
  /// All are called on the cluster thread.
  struct Events {
    /// The leader has sent a batch. It comes before the standby reports any progress.
    std::function<void()> heard;
    std::function<void(const v1::FollowResponse::Mismatch&, std::uint64_t own_revision)> mismatch;
    std::function<void(const std::vector<StoredFile>&)> fetched;
    std::function<void(std::uint64_t successor)> handover;
    std::function<void(const Status&)> closed;
  };
  /// Runs on the tick thread, and returns whether the node could apply the record.
  using Apply = std::function<bool(const Record&)>;

  Follower(const MemberContext& context, Events events, Apply apply);
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;
  ~Follower();

  /// Without a world, it asks for a snapshot.
  void connect(const Dial& dial, const v1::ClusterRecord& record, const v1::Peer& self,
               bool has_world);
  /// Tells the leader how far the standby has come, and gives up on a leader that is silent.
  void advance();

 private:
  void say_hello(v1::FollowRequest request, const History& history);
  void receive(const std::string& message);
  void take(v1::FollowResponse::Batch& batch);
  /// Returns the record that the part completes, if it does. Throws `std::runtime_error`.
  [[nodiscard]] std::optional<Record> take(v1::FollowResponse::Part& part);
  void on_applied();
  void on_closed(const Status& why);

  const MemberContext& context_;
  const Events events_;
  const Apply apply_;
  std::shared_ptr<Link> link_;
  bool has_world_ = false;
  bool accepted_ = false;
  std::uint64_t hello_revision_ = 0;
  Time heard_at_;
  /// The pieces so far of a large record or file.
  std::string pieces_;
  /// The builds that have come ahead of their migration or snapshot.
  std::vector<StoredFile> files_;
  std::uint64_t applied_batches_ = 0;
  v1::FollowRequest::Progress reported_;
  std::optional<Time> reported_at_;
};

}  // namespace orrery::server
