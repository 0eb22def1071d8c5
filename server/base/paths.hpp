// Resolves the paths that settings give.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "base/settings.hpp"

namespace orrery::server {

/// Replaces a leading `~` or `~USER` with the home folder, as a shell does. Throws
/// `std::runtime_error` if that folder is not known.
std::string expand_home(const std::string& path, std::span<const std::string> environment);
/// Does that to every path of the settings.
void expand_home(Settings& settings, std::span<const std::string> environment);

/// Makes the relative paths of the settings start from `folder`.
void resolve_from(Settings& settings, const std::filesystem::path& folder);

/// Throws `std::runtime_error` if the folder that the players' port serves holds a private key, a
/// secret, the tokens, the data directory or `config_file`, which may be empty.
void require_no_secrets_in_page(const Settings& settings, const std::string& config_file);

/// Returns a line for each folder and each access file, with its absolute path.
std::string describe_paths(const Settings& settings);

}  // namespace orrery::server
