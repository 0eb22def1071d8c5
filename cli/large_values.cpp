#include "cli/large_values.hpp"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <stdexcept>

namespace orrery::cli {
namespace {

[[noreturn]] void fail_edit(const std::string& field) {
  throw std::runtime_error("the daemon sent an edit that does not fit the value of " + field);
}

void apply_edit(const v1::Edit& edit, google::protobuf::Value& whole, const std::string& field) {
  google::protobuf::Value* parent = nullptr;
  google::protobuf::Value* part = &whole;
  for (const std::string& step : edit.path()) {
    parent = part;
    if (parent->has_struct_value()) {
      part = &(*parent->mutable_struct_value()->mutable_fields())[step];
      continue;
    }
    int index = 0;
    if (!absl::SimpleAtoi(step, &index) || index < 0 || index >= parent->list_value().values_size())
      fail_edit(field);
    part = parent->mutable_list_value()->mutable_values(index);
  }
  if (edit.has_set()) {
    *part = edit.set();
  } else if (edit.has_append()) {
    part->mutable_string_value()->append(edit.append());
  } else if (edit.has_erase() && parent != nullptr) {
    parent->mutable_struct_value()->mutable_fields()->erase(*edit.path().rbegin());
  } else {
    const v1::Edit::Splice& splice = edit.splice();
    auto& list = *part->mutable_list_value()->mutable_values();
    if (std::int64_t{splice.index()} + splice.remove() > list.size()) fail_edit(field);
    const auto index = static_cast<int>(splice.index());
    list.DeleteSubrange(index, static_cast<int>(splice.remove()));
    const int kept = list.size();
    list.MergeFrom(splice.insert());
    std::rotate(list.pointer_begin() + index, list.pointer_begin() + kept, list.pointer_end());
  }
}

}  // namespace

void NullValues::add(google::protobuf::RepeatedPtrField<v1::Table>& tables) {
  for (v1::Table& table : tables) {
    for (v1::Column& column : *table.mutable_columns()) {
      for (int row = 0; row < column.values_size(); ++row) {
        if (!column.values(row).has_null_value()) continue;
        const std::uint64_t entity = row < table.entities_size() ? table.entities(row) : 0;
        const std::uint64_t target = row < table.targets_size() ? table.targets(row) : 0;
        values_[{entity, target, column.field()}] = column.mutable_values(row);
      }
    }
  }
}

bool NullValues::apply(const v1::FieldEdits& edits) {
  const auto found = values_.find({edits.entity(), edits.target(), edits.field()});
  if (found == values_.end()) return false;
  for (const v1::Edit& edit : edits.edits()) apply_edit(edit, *found->second, edits.field());
  return true;
}

void assemble_large_values(std::vector<v1::ViewDelta>& frame) {
  if (std::ranges::all_of(frame, [](const auto& delta) { return delta.edited().empty(); })) return;
  NullValues nulls;
  for (v1::ViewDelta& delta : frame) {
    for (auto* tables : {delta.mutable_entered(), delta.mutable_updated(), delta.mutable_related(),
                         delta.mutable_resources()}) {
      nulls.add(*tables);
    }
    google::protobuf::RepeatedPtrField<v1::FieldEdits> changes;
    for (v1::FieldEdits& edits : *delta.mutable_edited()) {
      if (!nulls.apply(edits)) changes.Add(std::move(edits));
    }
    delta.mutable_edited()->Swap(&changes);
  }
}

void QueryAssembler::add(v1::QueryResponse response) {
  for (Held& held : held_) held.may_grow = false;
  Held& latest = held_.emplace_back(Held{std::move(response)});
  latest.nulls.add(*latest.response.mutable_tables());
  latest.nulls.add(*latest.response.mutable_relations());
  latest.may_grow = !latest.nulls.empty();
  for (const v1::FieldEdits& edits : latest.response.edited()) {
    auto held = held_.begin();
    while (held != held_.end() && !held->nulls.apply(edits)) ++held;
    if (held == held_.end()) fail_edit(edits.field());
    held->may_grow = true;
  }
  latest.response.clear_edited();
  for (; !held_.empty() && !held_.front().may_grow; held_.pop_front()) {
    on_whole_(held_.front().response);
  }
}

void QueryAssembler::finish() {
  for (; !held_.empty(); held_.pop_front()) on_whole_(held_.front().response);
}

}  // namespace orrery::cli
