#pragma once

#include <orrery/v1/replication.pb.h>

#include <optional>

#include "base/clock.hpp"
#include "base/threads.hpp"
#include "cluster/coordinator.hpp"

namespace orrery::server {

[[nodiscard]] bool lists(const v1::ClusterRecord& record, std::uint64_t standby);

/// A member's view of the cluster's record, and the one change to it that the member may have
/// under way. Only the cluster thread may use it.
class SharedRecord {
 public:
  /// `on_answer` is called each time that the record is known to be current.
  SharedRecord(Coordinator& coordinator, Threads::Post cluster_thread,
               std::function<void()> on_answer);

  /// Reads the record if the last call to the coordinator began that long ago.
  void poll(Time now, Duration interval);
  /// Tries to replace the record that was last seen. There must be no proposal yet.
  void propose(v1::ClusterRecord record);

  /// Nothing if there is no record, or no answer yet.
  [[nodiscard]] const std::optional<v1::ClusterRecord>& current() const { return current_; }
  /// It stays for as long as it may yet land, which is until the record has changed.
  [[nodiscard]] const std::optional<v1::ClusterRecord>& proposal() const { return proposal_; }
  /// Why the last call failed, or an empty string.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  void send_proposal();
  [[nodiscard]] Coordinator::Done on_cluster_thread(bool wrote);
  void take(const Status& status, const Coordinator::Stored& stored, bool wrote);
  void note_failure(const std::string& why);

  Coordinator& coordinator_;
  const Threads::Post cluster_thread_;
  const std::function<void()> on_answer_;
  std::optional<v1::ClusterRecord> current_;
  std::string version_;
  std::optional<v1::ClusterRecord> proposal_;
  bool busy_ = false;
  std::optional<Time> polled_at_;
  std::string failure_;
};

}  // namespace orrery::server
