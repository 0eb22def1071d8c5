#include "node/asset_loader.hpp"

#include "base/log.hpp"

namespace orrery::server {
namespace {

/// Returns an empty string for a file that a start could not take either.
std::string digest_of_asset_file(const Settings& settings, const std::string& name) try {
  const auto bytes = host::read_asset_file(asset_path(settings, name), settings.limits.asset_bytes);
  return bytes ? digest_of(*bytes) : "";
} catch (const Error&) {
  return "";
}

}  // namespace

struct AssetLoader::Push {
  /// Declared first, so that the code of the parsers and the values stays loaded through a reload.
  std::vector<LoadedPlugin> plugins;
  host::AssetParsers parsers;
  /// The generation of the catalog, which tells whether these are still the game's parsers.
  std::uint64_t generation;
  Write original;
  Ready ready;
  Write parsed{};
};

void AssetLoader::parse_push(const Write& write, Ready ready) {
  constexpr std::size_t max_waiting_pushes = 16;
  require_at_most(waiting_pushes_ + 1, max_waiting_pushes,
                  "the number of PushAsset calls that wait");
  const Game& game = state_.game();
  auto push = std::make_shared<Push>(
      Push{game.plugins, host::asset_parsers(game.app, std::get<PushAssetWrite>(write.action).name),
           state_.catalog()->generation(), write, std::move(ready)});
  ++waiting_pushes_;
  threads_.background([this, push = std::move(push)]() mutable {
    parse(*push);
    threads_.tick([this, push = std::move(push)]() mutable {
      finish(*push);
      // Destroying the values that were replaced takes time, which the tick need not spend.
      threads_.background([push = std::move(push)] {});
    });
  });
}

void AssetLoader::parse(Push& push) try {
  push.parsed = push.original;
  auto& action = std::get<PushAssetWrite>(push.parsed.action);
  action.file_digest = digest_of_asset_file(settings_, push.parsers.name);
  if (push.original.request) {
    Request request = *push.original.request;
    request.file_digest = action.file_digest;
    push.parsed.request = std::make_shared<const Request>(std::move(request));
  }
  const FloatModeGuard float_mode;
  const Activity::Scope under_way(activity_, Activity::Kind::write, {});
  action.values =
      std::make_shared<host::ParsedAsset>(host::parse_asset(push.parsers, *action.content));
} catch (const std::exception&) {
  push.parsed.error = current_status();
}

void AssetLoader::finish(const Push& push) {
  --waiting_pushes_;
  const std::uint64_t revision = state_.stamp().revision;
  push.ready(push.generation == state_.catalog()->generation() ? push.parsed : push.original);
  if (state_.stamp().revision == revision) return;
  log::write(log::Level::info, "asset pushed",
             {{"asset", push.parsers.name},
              {"digest", std::get<PushAssetWrite>(push.parsed.action).digest}});
}

std::vector<std::string> AssetLoader::load(Game& game, const Assets& stored) {
  const AssetFiles files(settings_, host::asset_parsers(game.app));
  game.take_assets(files, stored);
  const Activity::Scope under_way(activity_, Activity::Kind::write, {});
  game.parse_assets();
  return files.describe_unused(game.config.assets);
}

}  // namespace orrery::server
