#include "testing/plugin_copy.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "orrery/testing.hpp"

namespace orrery::detail {
namespace {

void* open_library(const std::string& path) {
  if (void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  std::string why = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps one for each thread.
  if (why.starts_with(path + ": ")) why.erase(0, path.size() + 2);
  throw std::runtime_error(why);
}

/// The dynamic loader knows a library by its path, and may keep one after its descriptor's number
/// has been used again. So each call spells the path in a new way. It has the process id in place
/// of "self", so that debuggers can open it too.
std::string new_path_to(int file) {
  static std::atomic<std::uint64_t> calls = 0;
  std::string path = std::filesystem::canonical("/proc/self/fd").string() + '/';
  for (std::uint64_t bits = calls++; bits != 0; bits /= 2) path += bits % 2 == 0 ? "/" : "./";
  return path + std::to_string(file);
}

}  // namespace

PluginCopy::PluginCopy(const std::string& path) {
  try {
    // Given a bare name, dlopen would search the library path.
    load(std::filesystem::absolute(path));
  } catch (const std::exception& error) {
    unload();
    throw TestFailure("cannot load the plugin " + path + ": " + error.what());
  }
}

void PluginCopy::load(const std::string& path) {
  original_ = open_library(path);
  if (dlsym(original_, plugin_entry_point) == nullptr) {
    throw std::runtime_error("it has no entry point; add ORRERY_PLUGIN to it");
  }
  file_ = memfd_create("plugin", MFD_CLOEXEC);
  if (file_ < 0) throw std::system_error(errno, std::generic_category(), "cannot copy it");
  const std::string copy = new_path_to(file_);
  const std::ifstream bytes(path, std::ios::binary);
  if (!(std::ofstream(copy, std::ios::binary) << bytes.rdbuf()).flush()) {
    throw std::system_error(errno, std::generic_category(), "cannot copy it");
  }
  copy_ = open_library(copy);
  const auto entry_point = reinterpret_cast<const Plugin* (*)()>(dlsym(copy_, plugin_entry_point));
  plugin_ = entry_point == nullptr ? nullptr : entry_point();
  if (plugin_ == nullptr) throw std::runtime_error("its entry point gives no plugin");
}

void PluginCopy::unload() noexcept {
  if (copy_ != nullptr) dlclose(copy_);
  if (file_ >= 0) close(file_);
  if (original_ != nullptr) dlclose(original_);
}

}  // namespace orrery::detail
