#include "base/command_line.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <orrery/host/suggestion.hpp>
#include "base/agones_settings.hpp"
#include "base/cluster_settings.hpp"
#include "base/config_file.hpp"
#include "base/paths.hpp"
#include "base/setting_table.hpp"
#include "base/world_settings.hpp"

namespace orrery::server {
namespace {

using Variables = std::map<std::string, std::string>;

/// The ORRERY_* variables. An empty one counts as unset, since templates often leave them empty.
Variables own_variables(std::span<const std::string> environment) {
  Variables variables;
  for (const std::string& entry : environment) {
    const std::size_t equals = entry.find('=');
    if (entry.starts_with("ORRERY_") && equals < entry.size() - 1) {
      variables[entry.substr(0, equals)] = entry.substr(equals + 1);
    }
  }
  return variables;
}

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> items;
  for (const auto item : absl::StrSplit(text, ',', absl::SkipWhitespace()))
    items.emplace_back(absl::StripAsciiWhitespace(item));
  return items;
}

void replace_plugins(Settings& settings, std::vector<std::string> plugins) {
  if (!settings.plugins.empty()) {
    for (auto& [name, given] : settings.plugin_settings) given.plugin_required = false;
  }
  settings.plugins = std::move(plugins);
}

void set_for_plugin(Settings& settings, const std::string& text, std::string_view origin) {
  const std::size_t dot = text.find('.');
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || dot == 0 || dot >= equals || dot + 1 == equals) {
    throw std::runtime_error(
        fmt::format("{}: {} is not PLUGIN.KEY=VALUE", origin, host::quote(text)));
  }
  PluginSettings& given = settings.plugin_settings[text.substr(0, dot)];
  given.values[text.substr(dot + 1, equals - dot - 1)] = text.substr(equals + 1);
  given.plugin_required = true;
}

/// Other programs set variables that start with ORRERY_, so an unknown one only warns. But to
/// ignore ORRERY_DATADIR would be to keep the world in memory, and lose it.
void refuse_misspelt_data_dir(const std::string& name) {
  if (host::edit_distance(name, "ORRERY_DATA_DIR") > 2) return;
  throw std::runtime_error(
      fmt::format("unknown variable {}; did you mean \"ORRERY_DATA_DIR\"?", host::quote(name)));
}

void apply_variables(Invocation& invocation, const Variables& variables) {
  Settings& settings = invocation.settings;
  std::vector<std::string> known{"ORRERY_CONFIG", "ORRERY_PLUGINS", "ORRERY_SET"};
  for (const Setting& setting : setting_table()) {
    known.push_back(setting.variable());
    if (const auto found = variables.find(known.back()); found != variables.end()) {
      setting.apply(settings, found->second, found->first);
    }
  }
  for (const auto& [name, value] : variables) {
    if (name == "ORRERY_PLUGINS") {
      replace_plugins(settings, split_at_commas(value));
    } else if (name == "ORRERY_SET") {
      for (const std::string& item : split_at_commas(value)) set_for_plugin(settings, item, name);
    } else if (std::ranges::find(known, name) == known.end()) {
      refuse_misspelt_data_dir(name);
      invocation.warnings.push_back(fmt::format("ignoring the unknown variable {}{}",
                                                host::quote(name), host::suggestion(name, known)));
    }
  }
}

/// Agones sets this variable in each of its pods. It is only the default of `agones_port`.
void apply_agones_variable(Settings& settings, std::span<const std::string> environment) {
  const std::string name = "AGONES_SDK_HTTP_PORT";
  for (const std::string& entry : environment) {
    if (!entry.starts_with(name + "=") || entry.size() == name.size() + 1) continue;
    std::ranges::find(setting_table(), "agones_port", &Setting::key)
        ->apply(settings, entry.substr(name.size() + 1), name);
  }
}

void declare_flags(CLI::App& flags) {
  flags.option_defaults()->take_last();
  flags.allow_extras();
  flags.set_version_flag("--version", "orreryd " ORRERY_VERSION);
  flags.add_option("--config")->description("Read settings from this TOML file")->type_name("FILE");
  flags.add_flag("--check")->description(
      "Check the settings, the plugins and their schedule, and exit");
  flags.add_flag("--probe")->description(
      "Exit 0 if the daemon that has these settings is ready, else 1");
  flags.add_option("--save-to")
      ->description("Write the world at --replay-to into this new folder, as a backup, and exit")
      ->type_name("DIR");
  flags.add_option("--plugin")
      ->description("Load this plugin; repeatable; replaces the file's list")
      ->type_name("NAME_OR_PATH")
      ->take_all();
  flags.add_option("--set")
      ->description("Give a plugin a setting; repeatable")
      ->type_name("PLUGIN.KEY=VALUE")
      ->take_all();
  for (const Setting& setting : setting_table()) {
    if (setting.help.empty()) continue;
    CLI::Option* option =
        setting.value_name.empty()
            ? flags.add_flag(setting.flag())
            : flags.add_option(setting.flag())->type_name(std::string(setting.value_name));
    option->description(std::string(setting.help));
  }
  flags.footer(
      "Settings come from the file, then from ORRERY_* variables, then from flags.\n"
      "Example: orreryd --plugin million --set million.entities=10000\n");
}

void refuse_unknown_arguments(const CLI::App& flags) {
  if (flags.remaining().empty()) return;
  const std::string word = flags.remaining().front();
  std::vector<std::string> known;
  for (const CLI::Option* option : flags.get_options()) known.push_back(option->get_name());
  throw UsageError(
      fmt::format("unknown argument {}{}", host::quote(word),
                  host::suggestion(word.substr(0, word.find('=')), known, "see --help")));
}

void apply_flags(Settings& settings, const CLI::App& flags) {
  for (const Setting& setting : setting_table()) {
    if (setting.help.empty() || flags.count(setting.flag()) == 0) continue;
    setting.apply(settings, flags[setting.flag()]->results().back(), setting.flag());
  }
  if (flags.count("--plugin") > 0) replace_plugins(settings, flags["--plugin"]->results());
  for (const std::string& item : flags["--set"]->results()) set_for_plugin(settings, item, "--set");
}

void require_complete_tls(const AccessFiles& access) {
  if (access.tls_cert.empty() != access.tls_key.empty()) {
    throw std::runtime_error("--tls-cert and --tls-key go together");
  }
  if (!access.tls_client_ca.empty() && access.tls_cert.empty()) {
    throw std::runtime_error("--tls-client-ca needs --tls-cert and --tls-key");
  }
}

void check_listeners(const Settings& settings) {
  const AccessFiles& access = settings.access;
  const bool encrypted = !access.tls_cert.empty();
  const bool authenticated = !access.tokens_file.empty() || !access.tls_client_ca.empty();
  const char* missing = encrypted       ? "--tokens-file or --tls-client-ca"
                        : authenticated ? "--tls-cert and --tls-key"
                                        : "--tls-cert, --tls-key and --tokens-file";
  std::map<std::string, const char*> taken;
  for (const auto& [flag, address] : {std::pair{"--listen", std::optional(settings.listen)},
                                      {"--metrics-listen", settings.metrics_listen},
                                      {"--health-listen", settings.health_listen},
                                      {"--players-listen", settings.players.listen}}) {
    if (!address) continue;
    // The players' port has rules of its own, which --insecure does not waive.
    const bool for_players = flag == std::string_view("--players-listen");
    if (!for_players && !address->is_loopback() && !settings.insecure &&
        !(encrypted && authenticated)) {
      throw std::runtime_error(fmt::format(
          "{} {} is beyond loopback, which needs {}; or, if the network is private, add --insecure",
          flag, address->text(), missing));
    }
    const auto [first, inserted] = taken.emplace(address->text(), flag);
    if (!inserted && address->port != 0) {
      throw std::runtime_error(
          fmt::format("{} and {} are both {}", first->second, flag, address->text()));
    }
  }
}

}  // namespace

Invocation read_invocation(std::span<const std::string> arguments,
                           std::span<const std::string> environment) {
  CLI::App flags("Runs an Orrery world and serves it over gRPC.", "orreryd");
  declare_flags(flags);
  try {
    flags.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return {.action = Invocation::Action::print, .text = flags.help()};
  } catch (const CLI::CallForVersion& version) {
    return {.action = Invocation::Action::print, .text = fmt::format("{}\n", version.what())};
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  refuse_unknown_arguments(flags);

  Invocation invocation;
  if (flags.count("--save-to") > 0) {
    invocation.action = Invocation::Action::save;
    invocation.save_to = expand_home(flags["--save-to"]->results().back(), environment);
  }
  if (flags.count("--check") > 0) invocation.action = Invocation::Action::check;
  if (flags.count("--probe") > 0) invocation.action = Invocation::Action::probe;

  const Variables variables = own_variables(environment);
  std::optional<std::string> config_file;
  if (flags.count("--config") > 0) {
    config_file = expand_home(flags["--config"]->results().back(), environment);
  } else if (variables.contains("ORRERY_CONFIG")) {
    config_file = expand_home(variables.at("ORRERY_CONFIG"), environment);
  }
  apply_agones_variable(invocation.settings, environment);
  if (config_file) apply_config_file(invocation.settings, *config_file);
  apply_variables(invocation, variables);
  apply_flags(invocation.settings, flags);
  expand_home(invocation.settings, environment);
  require_complete_tls(invocation.settings.access);
  drop_own_entries(invocation.settings.worlds);
  // A replay shares its member's config file, but serves the past and must not join.
  if (invocation.settings.replay_to) invocation.settings.cluster = {};
  if (invocation.action == Invocation::Action::serve ||
      invocation.action == Invocation::Action::check) {
    resolve_agones_settings(invocation.settings);
    check_cluster_settings(invocation.settings);
    check_world_settings(invocation.settings);
    check_listeners(invocation.settings);
    require_no_secrets_in_page(invocation.settings, config_file.value_or(""));
  }
  if (invocation.settings.replay_to && invocation.settings.data_dir.empty()) {
    throw std::runtime_error("--replay-to needs the --data-dir that holds the world");
  }
  if (invocation.action == Invocation::Action::save && !invocation.settings.replay_to) {
    throw std::runtime_error("--save-to needs the tick, in --replay-to");
  }
  return invocation;
}

}  // namespace orrery::server
