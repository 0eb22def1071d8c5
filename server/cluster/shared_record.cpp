#include "cluster/shared_record.hpp"

#include <google/protobuf/util/json_util.h>

#include <algorithm>

#include "base/log.hpp"

namespace orrery::server {

bool lists(const v1::ClusterRecord& record, std::uint64_t standby) {
  return std::ranges::count(record.in_sync(), standby, &v1::Peer::id) != 0;
}

SharedRecord::SharedRecord(Coordinator& coordinator, Threads::Post cluster_thread,
                           std::function<void()> on_answer)
    : coordinator_(coordinator),
      cluster_thread_(std::move(cluster_thread)),
      on_answer_(std::move(on_answer)) {}

void SharedRecord::poll(Time now, Duration interval) {
  constexpr std::chrono::milliseconds retry_interval{50};
  if (proposal_) interval = std::min<Duration>(interval, retry_interval);
  if (busy_ || (polled_at_ && now < *polled_at_ + interval)) return;
  busy_ = true;
  polled_at_ = now;
  coordinator_.read(on_cluster_thread(false));
}

void SharedRecord::propose(v1::ClusterRecord record) {
  proposal_ = std::move(record);
  if (!busy_) send_proposal();
}

void SharedRecord::send_proposal() {
  busy_ = true;
  std::string json;
  std::ignore = google::protobuf::util::MessageToJsonString(*proposal_, &json);
  coordinator_.compare_and_set({version_, std::move(json)}, on_cluster_thread(true));
}

Coordinator::Done SharedRecord::on_cluster_thread(bool wrote) {
  return [this, wrote, post = cluster_thread_](const Status& status,
                                               const Coordinator::Stored& stored) {
    post([=, this] { take(status, stored, wrote); });
  };
}

// After a failed write, the next read shows whether it landed, lost, or must be sent again.
void SharedRecord::take(const Status& status, const Coordinator::Stored& stored, bool wrote) {
  busy_ = false;
  if (status.code == Code::aborted) return polled_at_.reset();
  if (!status.ok()) return note_failure(status.message);

  std::optional<v1::ClusterRecord> record = proposal_;
  if (!wrote && stored.value.empty()) {
    record.reset();
  } else if (!wrote) {
    google::protobuf::util::JsonParseOptions options;
    options.ignore_unknown_fields = true;
    if (!google::protobuf::util::JsonStringToMessage(stored.value, &record.emplace(), options)
             .ok() ||
        record->leader().id() == 0) {
      return note_failure("what it holds under the cluster's name is not a cluster's record");
    }
  }
  if (wrote || stored.version != version_) proposal_.reset();
  current_ = std::move(record);
  version_ = stored.version;
  if (proposal_) return send_proposal();
  if (!std::exchange(failure_, {}).empty()) log::write(log::Level::info, "the coordinator answers");
  on_answer_();
}

void SharedRecord::note_failure(const std::string& why) {
  if (std::exchange(failure_, why).empty()) {
    log::write(log::Level::error, "the coordinator cannot be used", {{"error", why}});
  }
}

}  // namespace orrery::server
