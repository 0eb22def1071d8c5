#include "cluster/record_sender.hpp"

#include "base/limits.hpp"
#include "journal/encoding.hpp"

namespace orrery::server {
namespace {

constexpr std::chrono::milliseconds heartbeat_period{100};
constexpr std::size_t window_cost = 16 * mebibyte;
constexpr std::size_t full_batch_cost = mebibyte;
constexpr std::size_t empty_batch_cost = 1024;
constexpr std::size_t part_cost = 64;
/// A tick is small to send but slow to run, and the standby's reads wait behind those in flight.
constexpr std::size_t tick_cost = window_cost / 128;

}  // namespace

void RecordSender::add(const StoredFile& file) { queue_.push_back({file}); }

bool RecordSender::send(const v1::FollowResponse::Batch& header, Time now) {
  while (true) {
    const bool has_room = window_used_ < window_cost;
    if (has_room && !refill()) return false;
    const bool has_news = !queue_.empty() || header.paused() != sent_header_.paused() ||
                          header.sync_revision() != sent_header_.sync_revision() ||
                          header.promised_revision() != sent_header_.promised_revision();
    if (!(has_room && has_news) && sent_at_ && now < *sent_at_ + heartbeat_period) return true;

    v1::FollowResponse response;
    *response.mutable_batch() = sent_header_ = header;
    in_flight_.push_back(empty_batch_cost + (has_room ? add_parts(*response.mutable_batch()) : 0));
    window_used_ += in_flight_.back();
    sent_at_ = now;
    std::string message = response.SerializeAsString();
    metrics_.replication_bytes += message.size();
    link_.send(std::move(message));
  }
}

bool RecordSender::refill() {
  constexpr std::size_t records_at_once = 256;
  if (!queue_.empty() || !queued_revision_) return true;
  std::size_t bytes = 0;
  for (const Backlog::Entry& entry : backlog_.read_after(*queued_revision_, records_at_once)) {
    for (const StoredFile& build : entry.builds) add(build);
    const Record& record = entry.record;
    queue_.push_back({{"", std::make_shared<const std::string>(encode_record(record))},
                      record.stamp.timeline,
                      record.is<Record::Tick>()});
    queued_revision_ = record.stamp.revision;
    bytes += queue_.back().data.bytes->size();
    if (bytes >= full_batch_cost) break;
  }
  return !queue_.empty() || backlog_.has_all_after(*queued_revision_);
}

std::size_t RecordSender::add_parts(v1::FollowResponse::Batch& batch) {
  std::size_t cost = 0;
  while (!queue_.empty() && cost < full_batch_cost) {
    Item& item = queue_.front();
    v1::FollowResponse::Part& part = *batch.add_parts();
    part.set_file(item.data.name);
    part.set_timeline(item.timeline);
    part.set_data(item.data.bytes->substr(item.sent_bytes, full_batch_cost - cost));
    item.sent_bytes += part.data().size();
    part.set_more(item.sent_bytes < item.data.bytes->size());
    cost += part.data().size() + (item.is_tick ? tick_cost : part_cost);
    if (!part.more()) queue_.pop_front();
  }
  return cost;
}

void RecordSender::acknowledge(std::uint64_t batches) {
  for (; applied_batches_ < batches && !in_flight_.empty(); ++applied_batches_) {
    window_used_ -= in_flight_.front();
    in_flight_.pop_front();
  }
}

}  // namespace orrery::server
