// The shared libraries that plugins link. Unlike a plugin, each is loaded from its own file, once
// for the whole process.
#pragma once

#include <set>
#include <string>

#include "state/elf_image.hpp"

namespace orrery::server {

/// Returns the paths of all that the process has loaded.
std::set<std::string> loaded_objects();

/// Notes the digest of each library that has been loaded since `before` was listed, except for the
/// plugin itself.
void remember_new_libraries(const std::set<std::string>& before, const std::string& plugin);

/// Throws `std::runtime_error` if the plugin links a library whose file differs from the one that
/// is loaded, since the dynamic loader would hand it the old one.
void require_unchanged_libraries(const ElfImage& plugin);

/// If the plugin links a library that is not loaded yet, loads it first in a child process, and
/// throws `std::runtime_error` if that process dies. The dynamic loader runs a library's static
/// initialisers, and an exception from one of them ends the process. `file` holds the plugin.
void try_new_libraries(const ElfImage& plugin, int file);

}  // namespace orrery::server
