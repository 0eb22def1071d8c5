#include "grpc/watch_source.hpp"

#include <orrery/v1/world.pb.h>

#include <algorithm>

#include "base/text.hpp"
#include "grpc/column_codec.hpp"
#include "grpc/message_codec.hpp"
#include "views/delta.hpp"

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
  Rows cell = rows_of({rows.entities[row]});
  cell.fields.push_back(rows.fields[column]);
  const Column& from = rows.columns[column];
  Column& to = cell.columns.emplace_back(from.type(), 1);
  with_value_type(from.type(), [&]<class V>() { to.as<V>()[0] = from.as<V>()[row]; });
  return cell;
}

}  // namespace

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
    parts_.push_back({view, DeltaPart::Kind::error, {.rows = {.count = 1}}, std::move(error)});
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
    const bool same_fields =
        held.open.view && held.open.view->read.projection == next.open.view->read.projection;
    Delta delta = delta_between(held.copy, next.copy, same_fields);
    if (!delta.left.empty()) {
      parts_.push_back({next.id, DeltaPart::Kind::left, {.rows = rows_of(std::move(delta.left))}});
    }
    for (auto& table : delta.entered) {
      parts_.push_back({next.id, DeltaPart::Kind::entered, std::move(table)});
    }
    for (auto& table : delta.updated) {
      parts_.push_back({next.id, DeltaPart::Kind::updated, std::move(table)});
    }
    held = std::move(next);
  }
  return !parts_.empty();
}

bool WatchSource::encode(const DeltaPart& part, MessageBudget& room, v1::WatchResponse& response) {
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
  }
  row_ = range.end % rows.count;
  return range.end == rows.count;
}

void WatchSource::encode_rows(const DeltaPart& part, RowRange range, v1::Table& out) {
  const auto& [components, rows] = part.table;
  const ColumnIndices left_out = encode_table(components, rows, range, out);
  if (rows.columns.size() == 1) return encode_omitted(rows, left_out, *out.mutable_omitted());
  for (const std::size_t column : left_out) {
    parts_.push_back(
        {part.view, DeltaPart::Kind::updated, {components, one_cell(rows, range.begin, column)}});
  }
}

}  // namespace orrery::server
