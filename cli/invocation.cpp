#include "cli/invocation.hpp"

#include <absl/strings/str_split.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>

#include "cli/syntax/numbers.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

std::chrono::milliseconds timeout_of(const CommandLine& line) {
  const double seconds = parse_double("--timeout", line.timeout_seconds, 0, 1e9);
  if (seconds == 0) return client::Client::no_timeout;
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

/// gRPC would take a host with no port to mean port 443.
client::Endpoint checked_endpoint(client::Endpoint endpoint) {
  for (const std::string& target : client::targets_of(endpoint)) {
    const std::size_t colon = target.rfind(':');
    if (colon == std::string::npos || colon == 0) {
      reject("--target takes HOST:PORT, such as 127.0.0.1:7460, not \"{}\"", target);
    }
    parse_unsigned("the port of --target", target.substr(colon + 1), 1, 65'535);
  }
  return endpoint;
}

/// Protobuf's string fields can carry only UTF-8.
void require_utf8(const Words& words) {
  for (const std::string& word : words) {
    if (!is_utf8(word)) reject("\"{}\" is not UTF-8", word);
  }
}

}  // namespace

Invocation::Invocation(const CommandLine& line)
    : line_(line),
      daemon_(checked_endpoint(line.endpoint), timeout_of(line)),
      stream_client_(daemon_.with_timeout(client::Client::no_timeout)) {
  require_utf8(line.operands);
  for (const auto& [flag, given] : line.flags) {
    require_utf8(given);
    // An empty value is most likely a script's unset variable, so it is not treated as an absent
    // flag.
    if (std::ranges::count(given, "") > 0) reject("{} is given an empty value", flag);
  }
}

Words Invocation::split_values(const std::string& flag) const {
  Words items;
  for (const std::string& joined : values(flag)) {
    for (const absl::string_view item : absl::StrSplit(joined, ',')) items.emplace_back(item);
  }
  return items;
}

std::optional<std::string> Invocation::value(const std::string& flag) const {
  if (!has(flag)) return std::nullopt;
  return values(flag).back();
}

std::optional<std::uint64_t> Invocation::unsigned_value(const std::string& flag,
                                                        std::uint64_t minimum,
                                                        std::uint64_t maximum) const {
  if (!has(flag)) return std::nullopt;
  return parse_unsigned(flag, values(flag).back(), minimum, maximum);
}

void Invocation::reject_together(const std::string& first, const std::string& second) const {
  if (has(first) && (second == "--json" ? json() : has(second))) {
    reject("{} and {} do not go together", first, second);
  }
}

bool Invocation::print_if_json(const google::protobuf::Message& response) const {
  if (!json()) return false;
  std::string line;
  const auto status = google::protobuf::util::MessageToJsonString(response, &line);
  if (!status.ok()) throw std::runtime_error("cannot write JSON: " + status.ToString());
  write_output(line += '\n');
  return true;
}

}  // namespace orrery::cli
