#include "schedule/plugin_settings.hpp"

#include <algorithm>
#include <cmath>
#include <locale>
#include <sstream>

#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

/// Parses the whole text, ignoring white space around it.
template <class T>
bool parse(const std::string& text, T& value) {
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  return stream >> value && (stream >> std::ws).eof();
}

std::string format_number(long double number, bool whole) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  stream.precision(whole ? 20 : 7);
  stream << number;
  return stream.str();
}

}  // namespace

const std::string* PluginSettings::ask(std::string_view key) {
  if (std::ranges::count(asked_, key) == 0) asked_.emplace_back(key);
  const auto found = given_.find(key);
  return found == given_.end() ? nullptr : &found->second;
}

Error PluginSettings::invalid_setting(std::string_view key, const std::string& wanted) const {
  return invalid_argument("the setting " + plugin_ + "." + std::string(key) + " is " +
                          quote(given_.find(key)->second) + ", but must be " + wanted);
}

bool PluginSettings::flag(std::string_view key, bool fallback) {
  const std::string* const given = ask(key);
  if (given == nullptr) return fallback;
  std::string word;
  if (parse(*given, word)) {
    for (char& letter : word) letter = std::tolower(letter, std::locale::classic());
    if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
    if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  }
  throw invalid_setting(key, "true or false");
}

std::string PluginSettings::text(std::string_view key, std::string fallback) {
  if (const std::string* const given = ask(key)) return *given;
  return fallback;
}

long double PluginSettings::number(std::string_view key, long double fallback, long double min,
                                   long double max, FieldType type) {
  const std::string* const given = ask(key);
  if (given == nullptr) return fallback;
  std::string digits = *given;
  std::erase(digits, '_');
  const bool whole = type != FieldType::f32 && type != FieldType::f64;
  if (long double value = 0; parse(digits, value)) {
    // The value is rounded to the setting's type first, so that "0.1" is within a range that starts
    // at 0.1F.
    if (type == FieldType::f32) value = static_cast<float>(value);
    if (type == FieldType::f64) value = static_cast<double>(value);
    if (value >= min && value <= max && (!whole || value == std::trunc(value))) return value;
  }
  throw invalid_setting(key, std::string(whole ? "a whole number" : "a number") + " from " +
                                 format_number(min, whole) + " to " + format_number(max, whole));
}

void PluginSettings::require_all_asked_for() const {
  for (const auto& [key, value] : given_) {
    if (std::ranges::count(asked_, key) != 0) continue;
    throw invalid_argument("the plugin " + plugin_ + " has no setting " + quote(key) +
                           suggestion(key, asked_));
  }
}

}  // namespace orrery::detail
