#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "orrery/app.hpp"

namespace orrery::detail {

/// The settings of a plugin that is being built: parses them, and notes which it asks for.
class PluginSettings {
 public:
  PluginSettings() = default;
  PluginSettings(std::string plugin, Settings given)
      : plugin_(std::move(plugin)), given_(std::move(given)) {}

  [[nodiscard]] bool flag(std::string_view key, bool fallback);
  [[nodiscard]] std::string text(std::string_view key, std::string fallback);
  [[nodiscard]] long double number(std::string_view key, long double fallback, long double min,
                                   long double max, FieldType type);

  /// A setting that the plugin never asked for is most likely misspelt.
  void require_all_asked_for() const;

 private:
  /// Null if it was not given.
  const std::string* ask(std::string_view key);
  [[nodiscard]] Error invalid_setting(std::string_view key, const std::string& wanted) const;

  std::string plugin_;
  Settings given_;
  std::vector<std::string> asked_;
};

}  // namespace orrery::detail
