#include "cli/inspector/read_values.hpp"

#include <algorithm>
#include <future>
#include <vector>

#include "cli/inspector/json.hpp"
#include "cli/inspector/outline.hpp"

namespace orrery::cli::inspector {
namespace {

using google::protobuf::Struct;
using google::protobuf::Value;

/// A member that is missing reads as zero or empty.
const Value& member_of(const Struct& object, const char* name) {
  const auto found = object.fields().find(name);
  return found == object.fields().end() ? Value::default_instance() : found->second;
}

/// Returns nothing if the request wants only previews.
std::optional<Windows> windows_of(const Struct& request) {
  if (!request.fields().contains("windows")) return std::nullopt;
  Windows windows;
  for (const auto& [path, given] : member_of(request, "windows").struct_value().fields()) {
    const auto number = [&parts = given.struct_value()](const char* name, double most) {
      const double value = member_of(parts, name).number_value();
      return value > 0 ? static_cast<std::size_t>(std::min(value, most)) : 0;
    };
    const Value& key = member_of(given.struct_value(), "key");
    windows[path] = {number("from", UINT32_MAX), number("count", 1024),
                     key.has_string_value() ? std::optional(key.string_value()) : std::nullopt};
  }
  return windows;
}

void write_row(const ViewCopy::Key& key, const ViewCopy::Cells& cells,
               const std::optional<Windows>& windows, Struct& out) {
  auto& fields = *out.mutable_fields();
  const std::string target = key.target == 0 ? "" : std::to_string(key.target);
  fields["entity"].set_string_value(std::to_string(key.entity));
  fields["target"].set_string_value(target);
  fields["type"].set_string_value(key.type);
  auto& outlines = *fields["cells"].mutable_struct_value()->mutable_fields();
  const std::string scope = target + ':';
  for (const auto& [name, value] : cells) {
    outlines[name] = windows ? outline_of(value, scope + name, *windows) : preview_of(value);
  }
}

Struct read_view(WatchedViews& views, const Struct& given, const std::optional<Windows>& windows) {
  constexpr int max_relations = 100;
  const auto view = from_json<v1::View>(to_json(member_of(given, "view").struct_value()));
  Struct answer;
  auto& fields = *answer.mutable_fields();
  auto& rows = *fields["rows"].mutable_list_value();
  int relations = 0;
  try {
    views.read(member_of(given, "name").string_value(), view, [&](const ViewCopy& copy) {
      for (const auto& [key, cells] : copy.rows()) {
        if (key.target != 0 && ++relations > max_relations) continue;
        write_row(key, cells, windows, *rows.add_values()->mutable_struct_value());
      }
    });
  } catch (const client::CallError& error) {
    fields["error"].set_string_value(error.what());
  }
  fields["relations"].set_number_value(relations);
  return answer;
}

}  // namespace

std::string read_values(WatchedViews& views, const std::string& json) {
  constexpr int max_views = 128;
  const auto request = from_json<Struct>(json);
  const std::optional<Windows> windows = windows_of(request);
  const auto& given = member_of(request, "views").list_value().values();
  if (given.size() > max_views) throw std::invalid_argument("a request has at most 128 views");

  // Each view waits for the end of a tick, so they wait together.
  std::vector<std::future<Struct>> answers;
  for (const Value& view : given) {
    answers.push_back(std::async(std::launch::async,
                                 [&] { return read_view(views, view.struct_value(), windows); }));
  }
  Struct response;
  auto& answered = *(*response.mutable_fields())["views"].mutable_list_value();
  for (auto& answer : answers) *answered.add_values()->mutable_struct_value() = answer.get();
  return to_json(response);
}

}  // namespace orrery::cli::inspector
