#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/settings.hpp"

namespace orrery::server {

/// A single-valued setting. The file, the environment and the flags all supply it as text, so all
/// three are validated alike.
struct Setting {
  /// The key in the config file: "tick_rate", "limits.entities".
  std::string key;
  /// What `--help` calls the value. Empty for a switch.
  std::string_view value_name;
  /// Empty for a setting that has no flag.
  std::string_view help;
  /// Throws `std::runtime_error`, saying what is wrong with the text.
  std::function<void(Settings&, std::string_view)> parse;

  [[nodiscard]] bool is_path() const {
    return value_name.starts_with("FILE") || value_name.starts_with("DIR");
  }
  [[nodiscard]] bool is_list() const { return value_name.ends_with(",..."); }
  [[nodiscard]] std::string flag() const;
  [[nodiscard]] std::string variable() const;
  /// Parses `text`. An error starts with `origin`, which says where the text came from.
  void apply(Settings& settings, std::string_view text, std::string_view origin) const;
};

std::span<const Setting> setting_table();

}  // namespace orrery::server
