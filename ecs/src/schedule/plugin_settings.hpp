#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "orrery/app.hpp"

namespace orrery::detail {

/// Parses the settings of the plugin that is being built, and records which of them the plugin asks
/// for.
class PluginSettings {
 public:
  PluginSettings() = default;
  PluginSettings(std::string plugin, Settings given)
      : plugin_(std::move(plugin)), given_(std::move(given)) {}

  [[nodiscard]] bool flag(std::string_view key, bool fallback);
  [[nodiscard]] std::string text(std::string_view key, std::string fallback);
  [[nodiscard]] long double number(std::string_view key, long double fallback, long double min,
                                   long double max, FieldType type);

  /// Throws for a setting that the plugin never asked for, since it is most likely misspelt.
  void require_all_asked_for() const;

 private:
  /// Records that the plugin asked for the key. Returns the value, or null if the setting was not
  /// given.
  const std::string* ask(std::string_view key);
  [[nodiscard]] Error invalid_setting(std::string_view key, const std::string& wanted) const;

  std::string plugin_;
  Settings given_;
  std::vector<std::string> asked_;
};

}  // namespace orrery::detail
