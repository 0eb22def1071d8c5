#pragma once

#include <span>
#include <string>

#include "log/log.hpp"

namespace orrery::server {

inline void log_notes(std::span<const std::string> notes) {
  for (const std::string& note : notes) log::write(log::Level::warn, "migration", {{"note", note}});
}

}  // namespace orrery::server
