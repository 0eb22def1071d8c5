#include <absl/strings/str_join.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "cli/commands/commands.hpp"
#include "cli/commands/write_options.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

ExitCode list_assets(const Invocation& invocation) {
  const auto response = invocation.daemon().call(v1::ListAssetsRequest());
  if (invocation.print_if_json(response)) return ExitCode::ok;
  Table table({"ASSET", "SIZE", "FROM", "PLUGINS", "DIGEST"});
  for (const v1::AssetInfo& asset : response.assets()) {
    std::string plugins;
    for (const std::string& plugin : asset.plugins())
      plugins += (plugins.empty() ? "" : ",") + plugin;
    table.add({asset.name(), format_bytes(asset.bytes()), asset.pushed() ? "push" : "file", plugins,
               asset.digest()});
  }
  write_output(table.take_text());
  return ExitCode::ok;
}

/// Returns the response to GetAsset, with all parts of the content joined.
v1::GetAssetResponse fetch_asset(const Invocation& invocation, const std::string& name) {
  v1::GetAssetRequest request;
  request.set_name(name);
  v1::GetAssetResponse whole = invocation.daemon().call(request);
  while (whole.content().size() < whole.asset().bytes()) {
    request.set_offset(whole.content().size());
    const v1::GetAssetResponse part = invocation.daemon().call(request);
    if (part.asset().digest() != whole.asset().digest() || part.content().empty()) {
      throw std::runtime_error(name + " was replaced while it was read; try again");
    }
    whole.mutable_content()->append(part.content());
  }
  return whole;
}

ExitCode get_asset(const Invocation& invocation, const std::string& name, const std::string& path) {
  const v1::GetAssetResponse response = fetch_asset(invocation, name);
  if (path != "-") write_file(path, response.content());
  if (invocation.print_if_json(response)) return ExitCode::ok;
  if (path == "-") {
    write_output(response.content());
  } else {
    print_line(fmt::format("wrote {} ({})", path, format_bytes(response.content().size())));
  }
  return ExitCode::ok;
}

std::string read_pushed_file(const std::string& path) {
  // No daemon takes more, and the bound ends the reading of an endless pipe.
  constexpr std::size_t max_bytes = std::size_t{256} << 20;
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  std::string bytes;
  for (std::string block(65'536, '\0'); file;) {
    file.read(block.data(), std::ssize(block));
    bytes.append(block, 0, file.gcount());
    if (bytes.size() > max_bytes) reject("{} is too large; an asset is at most 256 MiB", path);
  }
  if (!file.eof()) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  return bytes;
}

/// Returns the longest name of an asset that the file's path ends with.
std::string asset_named_by(const Invocation& invocation, const std::string& path) {
  if (path == "-") reject("standard input needs the asset's name: asset push NAME -");
  const std::string whole = std::filesystem::absolute(path).lexically_normal();
  const auto listed = invocation.daemon().call(v1::ListAssetsRequest());
  std::string best;
  Words known;
  for (const v1::AssetInfo& asset : listed.assets()) {
    known.push_back(asset.name());
    const bool matches = whole == asset.name() || whole.ends_with('/' + asset.name());
    if (matches && asset.name().size() > best.size()) best = asset.name();
  }
  if (!best.empty()) return best;
  if (known.empty()) reject("unknown asset \"{}\"; the world has no assets", path);
  reject(
      "unknown asset \"{}\"; the assets are {}, and `asset push NAME FILE` replaces one with a "
      "file of any name",
      path, absl::StrJoin(known, ", "));
}

ExitCode push_asset(const Invocation& invocation) {
  const Words& words = invocation.operands();
  v1::PushAssetRequest request;
  request.set_name(words.size() == 3 ? words[1] : asset_named_by(invocation, words[1]));
  request.set_content(read_pushed_file(words.back()));
  const auto response = send_write(invocation, request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  print_line(fmt::format("pushed {} ({}) at tick {}", request.name(),
                         format_bytes(request.content().size()), response.stamp().tick()));
  return ExitCode::ok;
}

ExitCode run_asset(const Invocation& invocation) {
  const Words& words = invocation.operands();
  const std::string action = words.empty() ? "list" : words[0];
  const bool has_operands = words.size() == 2 || words.size() == 3;
  if (action == "list" && words.size() <= 1) return list_assets(invocation);
  if (action == "push" && has_operands) return push_asset(invocation);
  if (action == "get" && has_operands) {
    return get_asset(invocation, words[1], words.size() == 3 ? words[2] : "-");
  }
  reject("expected `asset list`, `asset get NAME [FILE]` or `asset push [NAME] FILE`");
}

}  // namespace

Command asset_command() {
  return {.name = "asset",
          .summary = "List, fetch or replace the data files that the world holds",
          .operands = {"ACTION", "list, get NAME [FILE], or push [NAME] FILE", 0, Operands::any},
          .flags = with_write_flags({}),
          .details =
              "With no NAME, push takes the asset whose name ends the file's path. A FILE of - is\n"
              "standard input or output. If a parser rejects the file, nothing changes.",
          .examples = {"asset list", "asset push data/items.csv", "asset push items.csv sale.csv",
                       "asset get items.csv | diff - data/items.csv"},
          .run = run_asset};
}

}  // namespace orrery::cli
