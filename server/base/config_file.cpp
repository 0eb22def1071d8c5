#include "base/config_file.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <orrery/host/suggestion.hpp>
#include "base/paths.hpp"
#include "base/setting_table.hpp"
#include "base/text.hpp"
#include "base/world_settings.hpp"

namespace orrery::server {
namespace {

// The parser recurses on each part of a dotted key, with no bound of its own.
constexpr std::ptrdiff_t max_config_dots = 4096;

std::string read_config(const std::filesystem::path& path) {
  std::string text = read_text_file(path, "config file");
  if (std::ranges::count(text, '.') > max_config_dots) {
    throw std::runtime_error(fmt::format("{}: a config file has at most {} dots, to bound nesting",
                                         path.string(), max_config_dots));
  }
  return text;
}

/// Applies a parsed config file to the settings, and reports errors with their line.
class ConfigReader {
 public:
  ConfigReader(Settings& settings, const std::filesystem::path& path)
      : settings_(settings), path_(path) {}

  void read(const toml::table& root) {
    for (const auto& [key, node] : root) {
      if (key == "plugins") {
        read_plugins(node);
      } else if (key == "settings") {
        read_plugin_settings(table_of(node, "settings"));
      } else if (key == "order") {
        for (const toml::node& edge : array_of(node, "[[order]] tables")) read_edge(edge);
      } else if (key == "worlds" && node.is_table()) {
        read_worlds(*node.as_table());
      } else if (key == "limits") {
        for (const auto& [name, value] : table_of(node, "limits")) {
          read_setting(fmt::format("limits.{}", name.str()), value);
        }
      } else {
        read_setting(std::string(key.str()), node);
      }
    }
    // The file is applied before variables and flags, so these paths are all relative to it.
    resolve_from(settings_, path_.parent_path());
  }

 private:
  [[nodiscard]] std::string location(const toml::node& node) const {
    return fmt::format("{}:{}", path_.string(), node.source().begin.line);
  }

  [[noreturn]] void refuse(const toml::node& node, std::string_view why) const {
    throw std::runtime_error(fmt::format("{}: {}", location(node), why));
  }

  [[nodiscard]] const toml::table& table_of(const toml::node& node, std::string_view name) const {
    if (!node.is_table()) refuse(node, fmt::format("{} must be a table", host::quote(name)));
    return *node.as_table();
  }

  [[nodiscard]] const toml::array& array_of(const toml::node& node, std::string_view form) const {
    if (!node.is_array()) refuse(node, fmt::format("expected {}", form));
    return *node.as_array();
  }

  [[nodiscard]] std::string text_of(const toml::node& node, std::string_view key) const {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
    if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
    if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
    refuse(node, fmt::format("{} must be a string, a number, true or false", host::quote(key)));
  }

  [[nodiscard]] std::string joined(const toml::array& items, std::string_view key) const {
    std::string text;
    for (const toml::node& item : items) text.append(text_of(item, key)).append(",");
    return text;
  }

  void read_setting(const std::string& key, const toml::node& node) {
    const auto table = setting_table();
    const auto setting = std::ranges::find(table, key, &Setting::key);
    if (setting == table.end()) {
      refuse(node, fmt::format("unknown key {}{}", host::quote(key), hint_for(key, node)));
    }
    if (node.is_number() && setting->is_path()) {
      refuse(node, fmt::format("{} must be a path in quotes, or false", key));
    }
    const bool is_list = node.is_array() && setting->is_list();
    setting->apply(settings_, is_list ? joined(*node.as_array(), key) : text_of(node, key),
                   fmt::format("{}: {}", location(node), key));
  }

  static std::string hint_for(const std::string& key, const toml::node& node) {
    std::vector<std::string> known{"plugins", "settings", "order", "limits"};
    for (const Setting& setting : setting_table()) known.push_back(setting.key);
    for (const std::string& name : known) {
      if (key == "limits." + name) return fmt::format("; put {} above the first [table]", name);
      if (name == "limits." + key) return "; put it under [limits]";
    }
    return host::suggestion(key, known,
                            node.is_table() ? "a plugin's settings go in [settings.NAME]" : "");
  }

  /// Each key is a world, with an address or a list of its members' addresses.
  void read_worlds(const toml::table& worlds) {
    const auto table = setting_table();
    for (const auto& [key, node] : worlds) {
      const std::string name(key.str());
      if (name == "plugins" || std::ranges::find(table, name, &Setting::key) != table.end()) {
        refuse(node, fmt::format("put {} above the first [table]", name));
      }
      if (const toml::array* members = node.as_array()) {
        for (const toml::node& member : *members) read_world(name, member);
      } else {
        read_world(name, node);
      }
    }
  }

  void read_world(const std::string& name, const toml::node& address) {
    const std::string entry = fmt::format("{}={}", name, text_of(address, name));
    try {
      settings_.worlds.others.push_back(parse_world_entry(entry));
    } catch (const std::runtime_error& error) {
      refuse(address, fmt::format("worlds: {}", error.what()));
    }
  }

  void read_plugins(const toml::node& node) {
    constexpr std::string_view form = R"(a list of names or paths, as in plugins = ["million"])";
    for (const toml::node& entry : array_of(node, form)) {
      if (!entry.is_string()) refuse(entry, fmt::format("expected {}", form));
      settings_.plugins.push_back(entry.as_string()->get());
    }
  }

  void read_plugin_settings(const toml::table& plugins) {
    for (const auto& [plugin, node] : plugins) {
      auto& values = settings_.plugin_settings[std::string(plugin.str())].values;
      for (const auto& [key, value] : table_of(node, fmt::format("settings.{}", plugin.str()))) {
        values[std::string(key.str())] = text_of(value, key.str());
      }
    }
  }

  void read_edge(const toml::node& node) {
    const toml::table& edge = table_of(node, "order");
    static const std::vector<std::string> ends{"first", "then"};
    for (const auto& [key, value] : edge) {
      if (std::ranges::find(ends, key.str()) != ends.end()) continue;
      refuse(value, fmt::format("unknown key {} in [[order]], which takes first and then{}",
                                host::quote(key.str()), host::suggestion(key.str(), ends)));
    }
    if (!edge["first"].is_string() || !edge["then"].is_string()) {
      refuse(node, "[[order]] needs first and then, each the name of a system or a set");
    }
    settings_.order.push_back({edge["first"].as_string()->get(), edge["then"].as_string()->get()});
  }

  Settings& settings_;
  const std::filesystem::path& path_;
};

}  // namespace

void apply_config_file(Settings& settings, const std::filesystem::path& path) {
  try {
    ConfigReader(settings, path).read(toml::parse(read_config(path)));
  } catch (const toml::parse_error& error) {
    throw std::runtime_error(
        fmt::format("{}:{}: {}", path.string(), error.source().begin.line, error.description()));
  }
}

}  // namespace orrery::server
