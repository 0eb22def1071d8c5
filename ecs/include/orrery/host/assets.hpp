// How a host supplies an app's assets itself, and parses them away from the thread that ticks.
//
// Parsers and their results hold a plugin's code, so they must be destroyed before it is unloaded.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orrery {
class App;
namespace detail {
struct AssetDeclaration;
struct AssetValue;
}  // namespace detail
}  // namespace orrery

namespace orrery::host {

/// The parsers that an app's plugins gave for one file. They may outlive the app.
struct AssetParsers {
  std::string name;
  /// The plugins that name the file, in the order of loading.
  std::vector<std::string> plugins;
  std::vector<std::shared_ptr<const detail::AssetDeclaration>> declarations;
};

/// What each of those parsers made of the same bytes.
using ParsedAsset = std::vector<std::shared_ptr<const detail::AssetValue>>;

/// Lists the app's assets in order of name.
[[nodiscard]] std::vector<AssetParsers> asset_parsers(const App& app);
/// Throws for an unknown name, and suggests a near match.
[[nodiscard]] AssetParsers asset_parsers(const App& app, std::string_view name);

/// Runs the parsers, on any thread. If one fails, it throws an Error that names the file.
[[nodiscard]] ParsedAsset parse_asset(const AssetParsers& parsers, std::string_view bytes);
/// Between two ticks, gives the values to the app whose parsers made them. Returns the values that
/// they replace. An app reads no file for an asset that it has been given.
ParsedAsset install_asset(App& app, const ParsedAsset& values);

/// Returns nothing if there is no such file. Throws if it is unreadable or too large.
[[nodiscard]] std::optional<std::string> read_asset_file(const std::string& path,
                                                         std::uint64_t max_bytes);

}  // namespace orrery::host
