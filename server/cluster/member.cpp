#include "cluster/member.hpp"

namespace orrery::server {

Member::Member(const Settings& settings, Node& node, Disk& disk, Rejoin rejoin, Services services)
    : settings_(settings),
      node_(node),
      metrics_(node.metrics()),
      disk_(disk),
      rejoin_(rejoin),
      own_builds_(digest_of_builds(node.state().game().config)),
      services_(std::move(services)),
      context_{node, *node.replication(), settings.cluster,
               [this, post = services_.cluster_thread](std::function<void()> task) {
                 post([this, task = std::move(task)] { run(task); });
               }},
      clock_read_at_(services_.clock()),
      record_(services_.coordinator, context_.post, [this] { on_record(); }) {
  metrics_.cluster_member = 1;
  // A game that diverges for good must not have the leader take snapshots without a pause.
  if (rejoin.diverged) {
    next_dial_at_ += std::chrono::seconds(std::min(1 << std::min(rejoin.divergences - 1, 6UL), 60));
  }
  context_.replication.on_change = [this] {
    if (!change_posted_.exchange(true)) context_.post([this] { change_posted_ = false; });
  };
}

void Member::on_timer() {
  run([] {});
}

void Member::run(const std::function<void()>& task) {
  if (ended_) return;
  constexpr std::chrono::milliseconds longest_step{200};
  const Time clock = services_.clock();
  context_.now += std::min<Duration>(clock - std::exchange(clock_read_at_, clock), longest_step);
  try {
    task();
    if (!ended_) advance();
  } catch (const std::exception& error) {
    end();
    services_.fail(error.what());
  }
}

void Member::advance() {
  leader_ ? advance_leader() : advance_follower();
  if (ended_) return;
  // While the coordinator is down, a leader cannot answer a challenge.
  if (unopposed_since_ && !record_.failure().empty()) unopposed_since_ = context_.now;
  record_.poll(context_.now, poll_interval());
  publish_status();
}

Duration Member::poll_interval() const {
  using std::chrono::milliseconds;
  const Duration silence = context_.now - heard_at_;
  if (leader_) return leader_->is_handing_over() ? timer_period : milliseconds(500);
  if (successor_ != 0 && silence < context_.timeout()) return timer_period;
  const bool settled = in_sync_ && follower_ && silence < milliseconds(300);
  return milliseconds(settled ? 500 : 100);
}

void Member::end() {
  ended_ = true;
  follower_.reset();
  if (leader_) step_down("it is closing");
  metrics_.cluster_in_sync = metrics_.cluster_leader = in_sync_ = leads_ = false;
  finish_switchover({Code::unavailable, "the daemon is stopping"});
}

void Member::rejoin(std::optional<std::uint64_t> rewind_to) {
  end();
  rejoin_.rewind_to = rewind_to;
  services_.rejoin(rejoin_);
}

void Member::open_node() {
  node_state_ = NodeState::opening;
  services_.open_node();
}

void Member::on_opened() {
  node_.inbox().push([this] {
    context_.post([this, epoch = node_.state().history().epoch] {
      if (!directory_->has_world()) directory_->created();
      node_state_ = NodeState::open;
      own_epoch_ = epoch;
      heard_at_ = context_.now;
      record_.poll(context_.now, {});
    });
  });
}

v1::Peer Member::self() const {
  v1::Peer peer;
  peer.set_id(directory_ ? directory_->id() : 0);
  peer.set_address(settings_.cluster.advertise);
  peer.set_players_url(settings_.players.advertise);
  return peer;
}

void Member::leave(std::function<void()> done) {
  services_.cluster_thread([this, done = std::move(done)] {
    switchovers_.emplace_back([done](const Status&, const v1::SwitchoverResponse&) { done(); });
    run([this] {
      leaving_ = true;
      follower_.reset();
      if (leader_) std::ignore = leader_->hand_over("");
    });
    if (!leader_ || !leader_->is_handing_over()) finish_switchover({});
  });
}

void Member::switchover(std::string to, SwitchedOver done) {
  services_.cluster_thread([this, to = std::move(to), done = std::move(done)] {
    const std::string leader = context_.replication.redirect.load()->address;
    Status status{Code::unavailable, "this daemon does not lead its cluster", leader};
    if (leader_) status = leader_->hand_over(to);
    status.ok() ? switchovers_.push_back(done) : done(status, {});
  });
}

void Member::describe(Described done) {
  services_.cluster_thread([this, done = std::move(done)] { done(status()); });
}

Link::Listener Member::accept(std::shared_ptr<Link> link) {
  const auto session = std::make_shared<std::weak_ptr<StandbySession>>();
  services_.cluster_thread([this, session, link = std::move(link)] {
    if (!leader_) return link->close({Code::unavailable, "it does not lead"});
    *session = leader_->accept(link);
  });
  const auto message = [this, session](std::string bytes) {
    context_.post([session, bytes = std::move(bytes)] {
      if (const auto alive = session->lock()) alive->receive(bytes);
    });
  };
  const auto closed = [this, session](const Status& why) {
    context_.post([session, why] {
      if (const auto alive = session->lock()) alive->close(why);
    });
  };
  return {message, closed};
}

}  // namespace orrery::server
