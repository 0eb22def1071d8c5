#include "port/access/jose.hpp"

#include <absl/strings/escaping.h>

#include <stdexcept>

namespace orrery::server {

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
  const auto bound_depth = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
    if (depth > max_json_depth) throw std::length_error("too deep");
    return true;
  };
  try {
    nlohmann::json value = nlohmann::json::parse(text, bound_depth, false);
    if (!value.is_object()) return std::nullopt;
    return std::optional<nlohmann::json>(std::in_place, std::move(value));
  } catch (const std::length_error&) {
    return std::nullopt;
  }
}

std::string string_member(const nlohmann::json& object, const char* name) {
  const auto member = object.find(name);
  return member != object.end() && member->is_string() ? member->get<std::string>() : "";
}

}  // namespace orrery::server
