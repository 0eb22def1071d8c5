#include "cluster_thread.hpp"

#include "cluster/coordinators/make_coordinator.hpp"
#include "cluster/member.hpp"

namespace orrery::server {

ClusterThread::ClusterThread(const Settings& settings, Node& node, Disk& disk, const Rejoin& rejoin,
                             std::function<void()> on_rejoin)
    : node_(node),
      coordinator_(make_coordinator(settings.cluster)),
      dialer_(DialerOptions::for_leader(settings)) {
  const auto open_node = [this] {
    directory_awaited_ = false;
    directory_ready_.set_value();
  };
  const auto note_rejoin = [this, on_rejoin = std::move(on_rejoin)](const Rejoin& next) {
    const std::lock_guard lock(mutex_);
    rejoin_ = next;
    on_rejoin();
  };
  member_ = std::make_unique<Member>(
      settings, node, disk, rejoin,
      Member::Services{.cluster_thread = [this](auto task) { thread_.post(std::move(task)); },
                       .clock = Time::clock::now,
                       .coordinator = *coordinator_,
                       .dial = std::bind_front(&Dialer::dial, &dialer_),
                       .random = random_id,
                       .open_node = open_node,
                       .rejoin = note_rejoin,
                       .fail = std::bind_front(&ClusterThread::fail, this)});
  thread_.repeat(Member::timer_period, [this] { member_->on_timer(); });
}

ClusterThread::~ClusterThread() { halt(); }

void ClusterThread::on_opened() { member_->on_opened(); }

void ClusterThread::leave() {
  const auto left = std::make_shared<std::promise<void>>();
  member_->leave([left] { left->set_value(); });
  left->get_future().wait();
}

void ClusterThread::halt() {
  thread_.halt();
  if (directory_awaited_) fail("the daemon is stopping");
}

// The tick thread throws it, wherever that thread is, and so the daemon stops as for any failure.
void ClusterThread::fail(const std::string& why) {
  if (std::exchange(directory_awaited_, false)) {
    directory_ready_.set_exception(std::make_exception_ptr(std::runtime_error(why)));
  } else {
    node_.inbox().push([why] { throw std::runtime_error(why); });
  }
}

ClusterControl& ClusterThread::control() { return *member_; }

bool ClusterThread::in_sync() const { return member_->in_sync(); }

bool ClusterThread::leads() const { return member_->leads(); }

std::optional<Rejoin> ClusterThread::rejoin() const {
  const std::lock_guard lock(mutex_);
  return rejoin_;
}

}  // namespace orrery::server
