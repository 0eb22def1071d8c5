#include "grpc/delta_encoder.hpp"

#include <orrery/v1/world.pb.h>

#include <utility>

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

DeltaEncoder::DeltaEncoder(std::span<Frame::Content> views,
                           std::map<std::uint32_t, Frame::Content>& held)
    : views_(views), held_(held) {}

DeltaEncoder::~DeltaEncoder() = default;

void DeltaEncoder::add_error(std::uint32_t view, std::string error) {
  parts_.push_back({{DeltaPart::Kind::error, {.rows = {.count = 1}}, std::move(error)}, view});
}

std::string DeltaEncoder::next() {
  google::protobuf::Arena arena;
  auto& response = *v1::WatchResponse::default_instance().New(&arena);
  MessageBudget room;
  while (queue_parts() && encode(parts_.front(), room, response)) parts_.pop_front();
  return encode_response(response, "one row");
}

bool DeltaEncoder::queue_parts() {
  for (; parts_.empty() && !views_.empty(); views_ = views_.subspan(1)) {
    Frame::Content& view = views_.front();
    if (view.materialize) view.copy = std::exchange(view.materialize, nullptr)();
    Frame::Content& held = held_.at(view.id);
    for (DeltaPart& part : delta_between(held, view)) parts_.push_back({std::move(part), view.id});
    held = std::move(view);
  }
  return !parts_.empty();
}

bool DeltaEncoder::encode(const QueuedPart& part, MessageBudget& room,
                          v1::WatchResponse& response) {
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

bool DeltaEncoder::encode_edits(const QueuedPart& part, MessageBudget& room,
                                v1::WatchResponse& response) {
  if (!edits_) edits_ = std::make_unique<EditEncoder>(part.cell);
  const auto add = [&]() -> v1::FieldEdits& {
    return *delta_for(part.view, response).add_edited();
  };
  if (!edits_->encode(room, add)) return false;
  edits_.reset();
  return true;
}

void DeltaEncoder::encode_rows(const QueuedPart& part, RowRange range, v1::Table& out) {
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
