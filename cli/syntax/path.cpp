#include "cli/syntax/path.hpp"

#include <absl/strings/ascii.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <utility>

#include "cli/exit_code.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {

std::size_t find_outside_keys(std::string_view word, std::string_view symbols) {
  std::size_t at = 0;
  for (bool starts_step = true; at < word.size() && symbols.find(word[at]) == symbols.npos;) {
    const bool is_quoted = std::exchange(starts_step, word[at] == '.') && word[at] == '"';
    at += is_quoted ? quoted_length(word.substr(at)) : word[at] == '\\' ? 2 : 1;
  }
  return std::min(at, word.size());
}

std::string parse_path(std::string_view typed) {
  std::string path;
  for (std::string_view rest = typed;; rest.remove_prefix(1)) {
    const std::string_view step = rest.substr(0, find_outside_keys(rest, "."));
    if (step.empty()) reject("the path \"{}\" has an empty step", typed);
    path += with_step("", step.starts_with('"') ? parse_quoted(step) : steps_of(step).front());
    rest.remove_prefix(step.size());
    if (rest.empty()) return path;
    path += '.';
  }
}

std::vector<std::string> steps_of(std::string_view path) {
  std::vector<std::string> steps(1);
  for (std::size_t at = 0; at < path.size(); ++at) {
    if (path[at] == '.') {
      steps.emplace_back();
      continue;
    }
    if (path[at] == '\\' && at + 1 < path.size()) ++at;
    steps.back() += path[at];
  }
  return steps;
}

std::string with_step(const std::string& path, std::string_view step) {
  std::string longer = path.empty() ? "" : path + '.';
  for (const char c : step) {
    if (c == '.' || c == '\\') longer += '\\';
    longer += c;
  }
  return longer;
}

std::string shown_step(const std::string& key) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  return !key.empty() && std::ranges::all_of(key, is_plain) ? key : in_quotes(key);
}

bool is_within(std::string_view path, std::string_view prefix) {
  return path.starts_with(prefix) && (path.size() == prefix.size() || path[prefix.size()] == '.');
}

std::size_t quoted_length(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

std::string parse_quoted(std::string_view text) {
  google::protobuf::Value value;
  if (!text.starts_with('"') ||
      !google::protobuf::util::JsonStringToMessage(std::string(text), &value).ok()) {
    reject(R"(cannot read the string {}; write it bare, or in double quotes as JSON does)", text);
  }
  return value.string_value();
}

}  // namespace orrery::cli
