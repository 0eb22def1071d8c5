#pragma once

#include <optional>
#include <string_view>

namespace orrery::cli::inspector {

/// Returns an embedded file of the folder `page`, by a path such as "/index.html".
std::optional<std::string_view> page_file(std::string_view path);

}  // namespace orrery::cli::inspector
