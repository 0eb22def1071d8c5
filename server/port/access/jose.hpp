// The encodings that tokens and JWKS files share.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace orrery::server {

constexpr int max_json_depth = 16;

/// Accepts only the one spelling that RFC 7515 gives the bytes, with no padding.
std::optional<std::string> decode_base64url(std::string_view text);

/// Returns nothing unless the text is a JSON object that nests at most `max_json_depth` deep.
std::optional<nlohmann::json> parse_json_object(std::string_view text);

/// Empty if the member is absent, or is no string.
std::string string_member(const nlohmann::json& object, const char* name);

}  // namespace orrery::server
