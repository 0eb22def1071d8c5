#include "port/access/jose.hpp"

#include <absl/strings/escaping.h>

#include <algorithm>

namespace orrery::server {
namespace {

bool nests_within(const nlohmann::json& value, int depth) {
  if (!value.is_structured()) return true;
  return depth > 0 && std::all_of(value.begin(), value.end(), [depth](const nlohmann::json& part) {
           return nests_within(part, depth - 1);
         });
}

}  // namespace

std::optional<std::string> decode_base64url(std::string_view text) {
  const absl::string_view encoded(text.data(), text.size());
  std::string bytes;
  if (!absl::WebSafeBase64Unescape(encoded, &bytes) ||
      absl::WebSafeBase64Escape(bytes) != encoded) {
    return std::nullopt;
  }
  return bytes;
}

std::optional<nlohmann::json> parse_json_object(std::string_view text) {
  // The plain parser does not recurse. The one with a callback, which could stop at a depth, takes
  // quadratic time over an array of objects.
  nlohmann::json value = nlohmann::json::parse(text, nullptr, false);
  if (!value.is_object() || !nests_within(value, max_json_depth)) return std::nullopt;
  return std::optional<nlohmann::json>(std::in_place, std::move(value));
}

std::string string_member(const nlohmann::json& object, const char* name) {
  const auto member = object.find(name);
  return member != object.end() && member->is_string() ? member->get<std::string>() : "";
}

}  // namespace orrery::server
