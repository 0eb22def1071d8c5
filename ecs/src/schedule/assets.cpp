// Reads and parses an app's assets.
#include "orrery/host/assets.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>
#include <utility>

#include "schedule/app_state.hpp"
#include "schema/digest.hpp"
#include "schema/errors.hpp"
#include "world/game_code_scope.hpp"

namespace orrery {
namespace {

/// "./items.csv" and "items.csv" are one asset.
std::string normal_asset_name(std::string_view name) {
  return std::filesystem::path(name).lexically_normal().string();
}

/// Drops a byte-order mark, and makes every line end in "\n".
std::string normal_text(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw std::runtime_error("it is UTF-16; save it as UTF-8");
  }
  if (bytes.find('\0') != std::string_view::npos) {
    throw std::runtime_error(
        "it has a zero byte, so it is not text; a parser of binary files takes "
        "std::span<const std::byte>");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  std::string text;
  text.reserve(bytes.size());
  char previous = '\0';
  for (const char letter : bytes) {
    if (letter != '\n' || previous != '\r') text += letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  return text;
}

Error parse_failure(const detail::AssetDeclaration& declaration, const std::string& why) {
  const std::string who =
      declaration.plugin.empty() ? "" : "the plugin " + declaration.plugin + " ";
  return detail::invalid_argument(who + "cannot parse " + host::quote(declaration.name) + ": " +
                                  why);
}

std::shared_ptr<const detail::AssetValue> run_parser(
    const std::shared_ptr<const detail::AssetDeclaration>& declaration, std::string_view bytes) {
  const auto value = std::make_shared<detail::AssetValue>();
  value->declaration = declaration;
  try {
    value->input = declaration->parser.takes_text ? normal_text(bytes) : std::string(bytes);
    const detail::GameCodeScope game_code(detail::GameCodeScope::Kind::asset_parser,
                                          declaration->plugin, declaration->name);
    value->object = declaration->parser.parse(value->input);
  } catch (const std::exception& error) {
    throw parse_failure(*declaration, error.what());
  } catch (const char* message) {
    throw parse_failure(*declaration, message);
  } catch (const std::string& message) {
    throw parse_failure(*declaration, message);
  } catch (...) {
    throw parse_failure(*declaration, "its parser threw");
  }
  value->digest =
      detail::digest(detail::digest(declaration->name), std::as_bytes(std::span(value->input)));
  return value;
}

void require_between_ticks(const detail::AppState& state, const char* what) {
  if (state.system_registry.running || detail::GameCodeScope::current() != nullptr) {
    throw detail::failed_precondition(std::string("cannot ") + what +
                                      " inside a system, an observer or an upgrade step");
  }
  state.core.mutations.require_idle(what);
}

}  // namespace

std::vector<host::AssetParsers> host::asset_parsers(const App& app) {
  std::map<std::string, AssetParsers> by_name;
  for (const auto& [declaration, value] : detail::AppState::of(app).core.assets.slots) {
    AssetParsers& parsers = by_name[declaration->name];
    parsers.name = declaration->name;
    parsers.declarations.push_back(declaration);
    if (std::ranges::count(parsers.plugins, declaration->plugin) == 0) {
      parsers.plugins.push_back(declaration->plugin);
    }
  }
  std::vector<AssetParsers> all;
  all.reserve(by_name.size());
  for (auto& [name, parsers] : by_name) all.push_back(std::move(parsers));
  return all;
}

host::AssetParsers host::asset_parsers(const App& app, std::string_view name) {
  constexpr std::size_t max_path_bytes = 4096;
  const std::string normal = name.size() > max_path_bytes ? "" : normal_asset_name(name);
  std::vector<std::string> known;
  for (AssetParsers& parsers : asset_parsers(app)) {
    if (parsers.name == normal) return std::move(parsers);
    known.push_back(parsers.name);
  }
  throw detail::invalid_argument("unknown asset " + quote(name) + suggestion(name, known));
}

host::ParsedAsset host::parse_asset(const AssetParsers& parsers, std::string_view bytes) {
  ParsedAsset values;
  for (const auto& declaration : parsers.declarations) {
    values.push_back(run_parser(declaration, bytes));
  }
  return values;
}

host::ParsedAsset host::install_asset(App& app, const ParsedAsset& values) {
  detail::AppState& state = detail::AppState::of(app);
  require_between_ticks(state, "replace an asset");
  ParsedAsset replaced;
  replaced.reserve(values.size());
  for (const auto& value : values) {
    detail::AssetStore::Slot* const slot = state.core.assets.find(*value->declaration->key);
    if (slot == nullptr || slot->declaration != value->declaration) {
      throw detail::invalid_argument("the asset " + quote(value->declaration->name) +
                                     " was parsed for another app");
    }
    replaced.push_back(std::exchange(slot->value, value));
  }
  return replaced;
}

std::optional<std::string> host::read_asset_file(const std::string& path, std::uint64_t max_bytes) {
  const auto failure = [&](const std::string& why) {
    return detail::failed_precondition("cannot read the asset " + path + ": " + why);
  };
  std::error_code error;
  // This also fails for a pipe or a device, whose reading might never end.
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (error == std::errc::no_such_file_or_directory) return std::nullopt;
  if (error) throw failure(error == std::errc::not_supported ? "it is no file" : error.message());
  if (size > max_bytes) {
    throw detail::limit_exceeded("the asset " + path + " has " + std::to_string(size) +
                                 " bytes, and the limit is " + std::to_string(max_bytes) +
                                 " (max_asset_bytes)");
  }
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file) throw failure(std::generic_category().message(errno));
  if (!file.read(bytes.data(), std::ssize(bytes)) || file.peek() != EOF) {
    throw failure(file.bad() ? std::generic_category().message(errno) : "it is being written");
  }
  return bytes;
}

void App::declare_asset(std::string_view name, const detail::AssetKey& key,
                        detail::AssetParser parser) {
  require_between_ticks(*state_, "add an asset");
  if (name.empty() || name.find('\0') != std::string_view::npos) {
    throw detail::invalid_argument("an asset needs the name of a file, and not " +
                                   host::quote(name));
  }
  state_->core.assets.declare(
      {&key, normal_asset_name(name), state_->core.registry.plugin, std::move(parser)});
}

void App::set_asset(std::string_view name, std::string_view bytes) {
  host::install_asset(*this, host::parse_asset(host::asset_parsers(*this, name), bytes));
}

void App::load_assets() {
  for (const auto& [declaration, value] : state_->core.assets.slots) {
    if (value) continue;
    const std::string path =
        std::filesystem::absolute(std::filesystem::path(state_->asset_dir) / declaration->name)
            .lexically_normal();
    const std::optional<std::string> bytes = host::read_asset_file(path, state_->max_asset_bytes);
    if (!bytes) {
      throw detail::failed_precondition("the asset " + path +
                                        " does not exist; see AppOptions::asset_dir");
    }
    set_asset(declaration->name, *bytes);
  }
}

}  // namespace orrery
