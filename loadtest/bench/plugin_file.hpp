#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

#include <orrery/plugin.hpp>

namespace orrery::bench {

/// Loads the plugin in a shared library, which stays loaded until the program ends.
inline const Plugin& load_plugin(const std::filesystem::path& file) {
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library == nullptr ? nullptr : dlsym(library, plugin_entry_point);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread.
  if (entry == nullptr) throw std::runtime_error(dlerror());
  return *reinterpret_cast<const Plugin* (*)()>(entry)();
}

}  // namespace orrery::bench
