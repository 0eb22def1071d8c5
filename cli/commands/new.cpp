#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <fstream>
#include <orrery/host/quote.hpp>

#include "cli/commands/commands.hpp"
#include "cli/project/installation.hpp"

namespace orrery::cli {
namespace {

namespace fs = std::filesystem;

/// The name goes into C++, CMake, HTML and an image's tag, so it keeps to what all of them take.
std::string game_name_of(const fs::path& folder) {
  const std::string given = folder.filename();
  std::string name = absl::StrReplaceAll(absl::AsciiStrToLower(given), {{"-", "_"}, {" ", "_"}});
  const auto is_allowed = [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; };
  if (name.empty() || name.size() > 64 || !absl::ascii_isalpha(name.front()) ||
      !std::ranges::all_of(name, is_allowed)) {
    reject("{} cannot name a game: start with a letter, and use up to 64 of a-z, 0-9, - and _",
           host::quote(given));
  }
  return name;
}

std::string read_whole(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

ExitCode run_new(const Invocation& invocation) {
  if (invocation.json()) reject("new has no response for --json to print");
  const std::string& given = invocation.operands().at(0);
  // A path that ends with a slash has an empty last part.
  const fs::path folder = (fs::absolute(given) / "").lexically_normal().parent_path();
  const std::string name = game_name_of(folder);
  const auto is_visible = [](const fs::path& entry) { return entry.filename() != ".git"; };
  if (fs::exists(folder) &&
      (!fs::is_directory(folder) || std::ranges::any_of(fs::directory_iterator(folder), is_visible,
                                                        &fs::directory_entry::path))) {
    reject("{} already exists, and is no empty folder", host::quote(given));
  }
  const fs::path shared = program_folder().parent_path() / "share/orrery";
  if (!fs::exists(shared / "starter") || !fs::exists(shared / "client/orrery.js")) {
    throw std::runtime_error(
        "a project needs an installed Orrery, with its browser client, and this orreryctl is part "
        "of "
        "none; run scripts/package, and install the result");
  }

  fs::create_directories(folder);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(shared / "starter")) {
    const fs::path copy = folder / entry.path().lexically_relative(shared / "starter");
    if (entry.is_directory()) {
      fs::create_directory(copy);
    } else {
      write_file(copy, absl::StrReplaceAll(read_whole(entry), {{"starter", name}}));
    }
  }
  write_file(folder / "page/orrery.js", read_whole(shared / "client/orrery.js"));
  print_line(fmt::format("made the game {} in {}. To play it, run this there:", name, given));
  print_line("  orreryctl dev");
  return ExitCode::ok;
}

}  // namespace

Command new_command() {
  return {.name = "new",
          .summary = "Make a project with a small game, to change into your own",
          .operands = {"NAME", "A folder to make, whose name the game takes", 1, 1},
          .details = "It has a plugin, a test, a config, a page for the browser and a Dockerfile.",
          .examples = {"new treasure"},
          .run = run_new};
}

}  // namespace orrery::cli
