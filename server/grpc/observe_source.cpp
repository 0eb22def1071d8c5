#include "grpc/observe_source.hpp"

#include <orrery/v1/world.pb.h>

#include "grpc/column_codec.hpp"
#include "grpc/message_codec.hpp"

namespace orrery::server {
namespace {

/// The next run of rows, from `row` on, that passes a stream's `target` filter.
RowRange run_for(const Rows& rows, std::size_t row, Entity target) {
  if (!target || rows.targets.empty()) return {row, rows.count};
  while (row < rows.count && rows.targets[row] != target) ++row;
  RowRange run{row, row};
  while (run.end < rows.count && rows.targets[run.end] == target) ++run.end;
  return run;
}

void encode_notification(const ChangeRun& change, RowRange range, v1::Notification& out) {
  out.set_kind(static_cast<v1::Notification::Kind>(change.topic.on));
  if (change.topic.type != nullptr) out.set_type(change.topic.type->name());
  if (change.topic.on == Trigger::On::removed) {
    out.set_cause(static_cast<v1::Notification::Cause>(change.cause));
  }
  out.set_rows(static_cast<std::uint32_t>(range.size()));
  encode_entities(range.of(change.rows.entities), *out.mutable_entities());
  encode_entities(range.of(change.rows.targets), *out.mutable_targets());
}

}  // namespace

ObserveSource::ObserveSource(std::shared_ptr<const ObserveFilter> filter,
                             std::optional<ExistingCopy> existing, const Stamp& start,
                             ChangeFeed& feed, Metrics& metrics)
    : filter_(std::move(filter)),
      existing_(std::move(existing)),
      reader_(feed, start),
      metrics_(metrics) {}

std::optional<std::string> ObserveSource::next() {
  v1::ObserveResponse response;
  Stamp stamp = reader_.stamp();
  if (existing_) {
    response.set_partial(!encode_existing(*existing_, stamp.tick, response));
    if (!response.partial()) existing_.reset();
  } else if (!first_) {
    stamp = read_feed(response);
  }
  first_ = false;
  if (!std::exchange(heartbeat_due_, false) && response.notifications().empty())
    return std::nullopt;
  encode_stamp(stamp, *response.mutable_stamp());
  return encode_response(response, "one row");
}

void ObserveSource::on_second() {
  heartbeat_due_ = true;
  // This throws if a stalled client has fallen out of the history, which frees its observers.
  if (!existing_) reader_.peek();
}

bool ObserveSource::encode_existing(ExistingCopy& existing, std::uint64_t tick,
                                    v1::ObserveResponse& response) {
  MessageBudget room;
  for (; !existing.changes.empty(); existing.changes.pop_front()) {
    if (existing_run_.empty()) existing_run_.push_back(existing.changes.front()());
    if (!encode_changes(existing_run_, tick, room, response)) return false;
    existing_run_.clear();
  }
  return true;
}

Stamp ObserveSource::read_feed(v1::ObserveResponse& response) {
  MessageBudget room;
  while (const std::shared_ptr<const ChangeSet> change_set = reader_.peek()) {
    for (const Topic& topic : change_set->lost) {
      if (!filter_->topics.contains(topic)) continue;
      // Send the earlier changes before the error.
      if (!room.empty()) return reader_.stamp();
      throw StatusError(Code::failed_precondition,
                        topic.type->name() + " is gone since a plugin was reloaded; call Describe");
    }
    const bool resumed = change_ > 0 || row_ > 0;
    if (!encode_changes(change_set->changes, change_set->stamp.tick, room, response)) {
      response.set_partial(true);
      return change_set->stamp;
    }
    reader_.advance(*change_set);
    // Prefer to end on a whole revision, so that a lagging client gets stamps to resume from.
    if ((resumed && !room.empty()) || room.half_full()) break;
  }
  return reader_.stamp();
}

bool ObserveSource::encode_changes(std::span<const ChangeRun> changes, std::uint64_t tick,
                                   MessageBudget& room, v1::ObserveResponse& response) {
  for (; change_ < changes.size(); ++change_, row_ = 0) {
    const ChangeRun& change = changes[change_];
    if (!filter_->topics.contains(change.topic)) continue;
    const bool values = filter_->wants_values(change.topic);
    const std::size_t name_bytes =
        change.topic.type == nullptr ? 0 : change.topic.type->name().size();

    for (RowRange run; (run = run_for(change.rows, row_, filter_->target)).size() > 0;) {
      const RowRange range = room.take(change.rows, run, name_bytes, values);
      if (range.size() == 0) return false;
      v1::Notification& notification = *response.add_notifications();
      notification.set_tick(tick);
      encode_notification(change, range, notification);
      if (values) {
        const ColumnIndices left_out =
            encode_columns(change.rows, range, *notification.mutable_columns(), name_bytes);
        encode_omitted(change.rows, left_out, *notification.mutable_omitted());
      }
      metrics_.notifications += range.size();
      row_ = range.end;
    }
  }
  change_ = 0;
  return true;
}

}  // namespace orrery::server
