#include "replica.hpp"

#include <algorithm>
#include <sstream>

namespace orrery::e2e {
namespace {

void print_json(const Json& value, std::ostream& out) {
  if (value.has_list_value()) {
    out << '[';
    const char* separator = "";
    for (const Json& element : value.list_value().values()) {
      print_json(element, out << std::exchange(separator, ","));
    }
    out << ']';
  } else if (value.has_struct_value()) {
    std::map<std::string, const Json*> members;
    for (const auto& [key, member] : value.struct_value().fields()) members[key] = &member;
    out << '{';
    const char* separator = "";
    for (const auto& [key, member] : members) {
      print_json(*member, out << std::exchange(separator, ",") << key << ':');
    }
    out << '}';
  } else if (value.has_string_value()) {
    out << '\'' << value.string_value() << '\'';
  } else if (value.has_number_value()) {
    out << value.number_value();
  } else if (value.has_bool_value()) {
    out << value.bool_value();
  } else {
    out << (value.has_null_value() ? "null" : "no kind");
  }
}

Json cell_as_json(const Column& column, int row) {
  if (!column.values().empty()) return column.values(row);
  Json cell;
  cell.set_string_value(cell_of(column, row));
  return cell;
}

Json& step_into(Json& parent, const std::string& step, bool may_add) {
  if (parent.has_list_value()) {
    auto& elements = *parent.mutable_list_value()->mutable_values();
    if (std::stoi(step) >= elements.size()) FAIL("an edit names the missing element " << step);
    return elements[std::stoi(step)];
  }
  if (!parent.has_struct_value() || !(may_add || parent.struct_value().fields().contains(step))) {
    FAIL("an edit names the missing key " << step);
  }
  return (*parent.mutable_struct_value()->mutable_fields())[step];
}

void apply_splice(const Edit::Splice& splice, Json& list) {
  if (!list.has_list_value() ||
      std::int64_t{splice.index()} + splice.remove() > list.list_value().values_size()) {
    FAIL("a splice does not fit its list");
  }
  auto& elements = *list.mutable_list_value()->mutable_values();
  const auto index = static_cast<int>(splice.index());
  elements.DeleteSubrange(index, static_cast<int>(splice.remove()));
  const int kept = elements.size();
  elements.MergeFrom(splice.insert());
  std::rotate(elements.pointer_begin() + index, elements.pointer_begin() + kept,
              elements.pointer_end());
}

void apply_edit(const Edit& edit, Json& whole) {
  Json* parent = nullptr;
  Json* part = &whole;
  for (int i = 0; i < edit.path_size(); ++i) {
    parent = part;
    part = &step_into(*parent, edit.path(i), edit.has_set() && i + 1 == edit.path_size());
  }
  if (edit.has_set()) {
    *part = edit.set();
  } else if (edit.has_splice()) {
    apply_splice(edit.splice(), *part);
  } else if (edit.has_append() && part->has_string_value()) {
    *part->mutable_string_value() += edit.append();
  } else if (edit.erase() && parent != nullptr && parent->has_struct_value()) {
    parent->mutable_struct_value()->mutable_fields()->erase(*edit.path().rbegin());
  } else {
    FAIL("an edit does not fit its value");
  }
}

}  // namespace

std::string text_of(const Json& value) {
  if (value.has_string_value()) return value.string_value();
  std::ostringstream text;
  text.precision(17);
  print_json(value, text);
  return text.str();
}

Replica::Replica(const Daemon& daemon, const QueryRequest& request) {
  const auto stream = daemon.client.call(request);
  while (const auto response = stream->next()) {
    for (const Table& table : response->tables()) write(table, true);
    for (const Table& table : response->relations()) write(table, false);
    for (const FieldEdits& edits : response->edited()) apply(edits);
  }
}

void Replica::apply(const ViewDelta& delta) {
  for (const std::uint64_t entity : delta.left()) forget({"", entity, 0});
  for (const Table& table : delta.entered()) {
    for (const std::uint64_t entity : table.entities()) rows_.erase({"", entity, 0});
    write(table, true);
  }
  for (const Table& table : delta.updated()) write(table, true);
  for (const Table& table : delta.unrelated()) {
    for (int row = 0; row < table.entities_size(); ++row) forget(key_of(table, row, false));
  }
  for (const Table& table : delta.related()) write(table, false);
  for (const std::string& resource : delta.resources_left()) forget({resource, 0, 0});
  for (const Table& table : delta.resources()) write(table, false);
  for (const FieldEdits& edits : delta.edited()) apply(edits);
  if (!delta.error().empty()) rows_.clear();
}

const Json& Replica::at(std::uint64_t entity, const std::string& field) const {
  return rows_.at(key_of(entity, 0, field)).at(field);
}

Lines Replica::lines() const {
  Lines lines;
  for (const auto& [key, cells] : rows_) {
    const auto& [type, entity, target] = key;
    std::string line = type.empty() ? std::to_string(entity) : type;
    if (target != 0) line += substitute(" $0 -> $1", entity, target);
    for (const auto& [field, cell] : cells) line += ' ' + field + '=' + text_of(cell);
    lines.push_back(std::move(line));
  }
  std::ranges::sort(lines);
  return lines;
}

Replica::RowKey Replica::key_of(const Table& table, int row, bool of_entities) {
  return {of_entities ? "" : table.components(0),
          table.entities().empty() ? 0 : table.entities(row),
          table.targets().empty() ? 0 : table.targets(row)};
}

Replica::RowKey Replica::key_of(std::uint64_t entity, std::uint64_t target,
                                const std::string& field) {
  return {entity != 0 && target == 0 ? "" : field.substr(0, field.find('.')), entity, target};
}

void Replica::write(const Table& table, bool of_entities) {
  for (int row = 0; row < std::max(table.entities_size(), 1); ++row) {
    auto& cells = rows_[key_of(table, row, of_entities)];
    for (const Column& column : table.columns()) cells[column.field()] = cell_as_json(column, row);
    for (const std::string& field : table.omitted()) cells.erase(field);
  }
}

void Replica::forget(const RowKey& key) {
  if (rows_.erase(key) == 0) FAIL("a row is removed, but was not held");
}

void Replica::apply(const FieldEdits& edits) {
  Json& whole = rows_.at(key_of(edits.entity(), edits.target(), edits.field())).at(edits.field());
  for (const Edit& edit : edits.edits()) apply_edit(edit, whole);
  edits_applied_ += edits.edits_size();
}

}  // namespace orrery::e2e
