#include "watcher.hpp"

namespace orrery::e2e {
namespace {

/// Copies a row's cells into `fields`, and returns whether any value changed.
bool overwrite(ViewCopy::mapped_type& fields, const Table& table, int row) {
  bool changed = false;
  for (const Column& column : table.columns()) {
    // Edits change compound values too, so only a replica can keep those.
    changed = changed || !column.values().empty();
    if (!column.values().empty()) continue;
    const std::string cell = cell_of(column, row);
    changed = std::exchange(fields[column.field()], cell) != cell || changed;
  }
  return changed;
}

}  // namespace

void apply_entered(ViewCopy& copy, const Table& table) {
  for (int row = 0; row < table.entities_size(); ++row) {
    auto& fields = copy[table.entities(row)] = {};
    for (const std::string& component : table.components()) fields[component];
    overwrite(fields, table, row);
  }
}

Watcher::Watcher(const Daemon& daemon, const WatchRequest& request)
    : daemon_(daemon), client_(daemon.connect()), stream_(client_.call(request)), removals_(1) {}

void Watcher::send(const WatchRequest& request) {
  removals_.push_back(to_vector(request.remove()));
  stream_->send(request);
}

const WatchResponse& Watcher::frame() {
  const std::uint64_t revision_before = frame_.stamp().revision();
  frame_ = stream_->next().value();
  while (frame_.partial()) {
    const WatchResponse part = stream_->next().value();
    REQUIRE_THAT(part.stamp(), Is(json_of(frame_.stamp())));
    frame_.MergeFrom(part);
    frame_.set_partial(part.partial());
  }
  REQUIRE(frame_.stamp().revision() >= revision_before);
  for (; applied_ < frame_.requests_applied(); ++applied_) {
    for (const std::uint32_t view : removals_.at(applied_)) {
      copies.erase(view);
      replicas.erase(view);
    }
  }
  for (const ViewDelta& delta : frame_.deltas()) apply(delta);
  return frame_;
}

void Watcher::apply(const ViewDelta& delta) {
  replicas[delta.view()].apply(delta);
  ViewCopy& copy = copies[delta.view()];
  for (const std::uint64_t entity : delta.left()) {
    if (copy.erase(entity) == 0) FAIL(entity << " left, but was not held");
  }
  for (const Table& table : delta.entered()) apply_entered(copy, table);
  for (const Table& table : delta.updated()) {
    for (int row = 0; row < table.entities_size(); ++row) {
      if (!overwrite(copy.at(table.entities(row)), table, row)) FAIL("an update changed nothing");
    }
  }
  if (!delta.error().empty()) copies.erase(delta.view());
}

const WatchResponse& Watcher::catch_up() {
  const std::uint64_t present = daemon_.status().stamp().revision();
  while (applied_ < removals_.size() || frame_.stamp().revision() < present) frame();
  return frame_;
}

Lines Watcher::delta_lines() {
  Lines lines;
  for (const ViewDelta& delta : catch_up().deltas()) {
    const auto add = [&](const char* what, const std::string& text) {
      lines.push_back(substitute("$0 $1 $2", delta.view(), what, text));
    };
    for (const std::uint64_t entity : delta.left()) add("left", std::to_string(entity));
    for (const Table& table : delta.entered()) {
      for (const std::string& row : rows_of(table)) add("entered", row);
    }
    for (const Table& table : delta.updated()) {
      for (const std::string& row : rows_of(table)) add("updated", row);
    }
    if (!delta.error().empty()) add("error", delta.error());
  }
  return lines;
}

Lines Watcher::lines(std::uint32_t view) {
  catch_up();
  return replicas[view].lines();
}

Ids Watcher::ids(std::uint32_t view) {
  catch_up();
  Ids held;
  for (const auto& [entity, fields] : copies[view]) held.push_back(entity);
  return held;
}

}  // namespace orrery::e2e
