#include "grpc/watch_source.hpp"

#include <orrery/v1/world.pb.h>

#include <algorithm>

#include "base/text.hpp"
#include "grpc/column_codec.hpp"
#include "grpc/edit_encoder.hpp"
#include "grpc/message_codec.hpp"

namespace orrery::server {
namespace {

/// The response's delta for the view. An error ends a delta, since it applies last.
v1::ViewDelta& delta_for(std::uint32_t view, v1::WatchResponse& response) {
  auto& deltas = *response.mutable_deltas();
  if (deltas.empty() || deltas.rbegin()->view() != view || !deltas.rbegin()->error().empty()) {
    deltas.Add()->set_view(view);
  }
  return *deltas.rbegin();
}

Rows one_cell(const Rows& rows, std::size_t row, std::size_t column) {
  Rows cell{.count = 1, .fields = {rows.fields[column]}};
  if (!rows.entities.empty()) cell.entities.push_back(rows.entities[row]);
  if (!rows.targets.empty()) cell.targets.push_back(rows.targets[row]);
  cell.columns.emplace_back(rows.columns[column].at(row));
  return cell;
}

}  // namespace

WatchSource::WatchSource(std::shared_ptr<FrameQueue> queue, const Budget& responses,
                         Metrics& metrics)
    : queue_(std::move(queue)), responses_(responses), metrics_(metrics) {}

WatchSource::~WatchSource() { queue_->abandon(); }

std::optional<std::string> WatchSource::next() {
  if (!frame_ && !begin_frame()) return std::nullopt;
  google::protobuf::Arena arena;
  auto& response = *v1::WatchResponse::default_instance().New(&arena);
  encode_stamp(frame_->stamp, *response.mutable_stamp());
  response.set_requests_applied(frame_->requests_applied);

  MessageBudget room;
  while (queue_parts() && encode(parts_.front(), room, response)) parts_.pop_front();
  response.set_partial(!parts_.empty());
  if (parts_.empty()) frame_.reset();
  std::string message = encode_response(response, "one row");
  metrics_.watch_bytes += message.size();
  return message;
}

bool WatchSource::begin_frame() {
  frame_ = queue_->pop();
  if (!frame_) return false;
  view_ = 0;
  for (auto& [view, error] : frame_->errors) {
    parts_.push_back({{DeltaPart::Kind::error, {.rows = {.count = 1}}, std::move(error)}, view});
  }
  std::erase_if(held_, [&](const auto& entry) {
    const auto same = std::ranges::lower_bound(frame_->views, entry.first, {}, &Frame::Content::id);
    return same == frame_->views.end() || same->open.instance != entry.second.open.instance;
  });
  return true;
}

bool WatchSource::queue_parts() {
  while (parts_.empty() && view_ < frame_->views.size()) {
    Frame::Content& next = frame_->views[view_++];
    if (next.materialize) next.copy = std::exchange(next.materialize, nullptr)();
    Frame::Content& held = held_[next.id];
    for (DeltaPart& part : delta_between(held, next)) parts_.push_back({std::move(part), next.id});
    held = std::move(next);
  }
  return !parts_.empty();
}

bool WatchSource::encode(const QueuedPart& part, MessageBudget& room, v1::WatchResponse& response) {
  if (part.kind == DeltaPart::Kind::edited) return encode_edits(part, room, response);
  const Rows& rows = part.table.rows;
  const std::size_t heading_bytes = part.error.size() + names_bytes(part.table.components);
  const RowRange range = room.take(rows, {row_, rows.count}, heading_bytes, true);
  if (range.size() == 0) return false;

  v1::ViewDelta& delta = delta_for(part.view, response);
  switch (part.kind) {
    case DeltaPart::Kind::error:
      delta.set_error(valid_utf8(part.error));
      break;
    case DeltaPart::Kind::left:
      encode_entities(range.of(rows.entities), *delta.mutable_left());
      break;
    case DeltaPart::Kind::entered:
      encode_rows(part, range, *delta.add_entered());
      break;
    case DeltaPart::Kind::updated:
      encode_rows(part, range, *delta.add_updated());
      break;
    case DeltaPart::Kind::unrelated:
      encode_rows(part, range, *delta.add_unrelated());
      break;
    case DeltaPart::Kind::related:
      encode_rows(part, range, *delta.add_related());
      break;
    case DeltaPart::Kind::resources_left:
      delta.add_resources_left(part.table.components[0]->name());
      break;
    case DeltaPart::Kind::resources:
      encode_rows(part, range, *delta.add_resources());
      break;
    case DeltaPart::Kind::edited:
      break;
  }
  row_ = range.end % rows.count;
  return range.end == rows.count;
}

bool WatchSource::encode_edits(const QueuedPart& part, MessageBudget& room,
                               v1::WatchResponse& response) {
  if (!edits_) edits_ = std::make_unique<EditEncoder>(part.cell);
  const auto add = [&]() -> v1::FieldEdits& {
    return *delta_for(part.view, response).add_edited();
  };
  if (!edits_->encode(room, add)) return false;
  edits_.reset();
  return true;
}

void WatchSource::encode_rows(const QueuedPart& part, RowRange range, v1::Table& out) {
  const auto& [components, rows, shared] = part.table;
  ColumnIndices left_out = encode_table(components, rows, range, out);
  for (CellEdits& cell : defer_compound_values(part.table, range.begin, left_out, out)) {
    parts_.push_back({{.kind = DeltaPart::Kind::edited, .cell = std::move(cell)}, part.view});
  }
  if (rows.columns.size() == 1) return encode_omitted(rows, left_out, *out.mutable_omitted());
  const auto kind = part.kind == DeltaPart::Kind::entered ? DeltaPart::Kind::updated : part.kind;
  for (const std::size_t column : left_out) {
    parts_.push_back({{kind, {components, one_cell(rows, range.begin, column)}}, part.view});
  }
}

}  // namespace orrery::server
