#include "state/plugin_loader.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <fstream>
#include <limits>
#include <mutex>
#include <orrery/host/suggestion.hpp>
#include <span>
#include <system_error>

#include "base/settings.hpp"
#include "state/elf_image.hpp"
#include "state/float_mode.hpp"
#include "state/linked_libraries.hpp"

namespace orrery::server {
namespace {

namespace fs = std::filesystem;

fs::path find_plugin(const std::string& name, const fs::path& folder) {
  fs::path path = folder / (name + ".so");
  std::error_code ignored;
  if (fs::exists(path, ignored)) return path;

  std::vector<std::string> known;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".so") known.push_back(entry.path().stem());
  }
  throw std::runtime_error(fmt::format("there is no plugin {} in {}{}", host::quote(name),
                                       folder.string(), host::suggestion(name, known)));
}

std::string read_library(const fs::path& path) {
  constexpr std::uint64_t max_plugin_bytes = 1024 * mebibyte;
  std::error_code error;
  const std::uint64_t size = fs::file_size(path, error);
  if (error) throw std::runtime_error(error.message());
  if (size > max_plugin_bytes) {
    throw std::runtime_error(fmt::format("a plugin is at most {} bytes", max_plugin_bytes));
  }
  std::string image(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(image.data(), std::ssize(image))) {
    throw std::system_error(errno, std::generic_category(), "cannot read it");
  }
  return image;
}

/// glibc gives a static initialiser the program's arguments, and some runtimes depend on them.
using Initialiser = void (*)(int, char**, char**);
int program_argc = 0;
char** program_argv = nullptr;

[[gnu::constructor]] void keep_program_arguments(int argc, char** argv, char** /*environment*/) {
  program_argc = argc;
  program_argv = argv;
}

// Most initialisers declare no parameters, which a sanitizer would report.
__attribute__((no_sanitize("undefined"))) void call_initialiser(Initialiser initialiser) {
  try {
    initialiser(program_argc, program_argv, environ);
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("a static initialiser threw: {}", error.what()));
  } catch (...) {
    throw std::runtime_error("a static initialiser threw");
  }
}

/// Returns a path to the descriptor that no earlier call has spelt the same way. The dynamic loader
/// knows a library by its path, and keeps one loaded while a thread has a thread_local of it, which
/// may be long after its descriptor's number has been used again.
std::string unique_path_to(int file) {
  static std::uint64_t calls = 0;
  // The path has the process id in place of "self", so that debuggers can open it too.
  std::string path = fs::canonical("/proc/self/fd").string() + '/';
  for (std::uint64_t bits = calls++; bits != 0; bits /= 2) path += bits % 2 == 0 ? "/" : "./";
  return path + std::to_string(file);
}

/// Keeps a trial's fork away from the middle of a load or an unload.
std::mutex loader_mutex;

/// A library that is loaded from a file in memory.
class PrivateCopy {
 public:
  explicit PrivateCopy(const std::string& name) : file_(memfd_create(name.c_str(), MFD_CLOEXEC)) {
    if (file_ < 0) throw std::system_error(errno, std::generic_category(), "cannot copy it");
  }
  PrivateCopy(const PrivateCopy&) = delete;
  PrivateCopy& operator=(const PrivateCopy&) = delete;

  ~PrivateCopy() {
    const std::lock_guard lock(loader_mutex);
    const FloatModeGuard float_mode;
    if (library_ != nullptr) dlclose(library_);
    close(file_);
  }

  void* open(ElfImage image) {
    const std::lock_guard lock(loader_mutex);
    image.weaken_unique_symbols();
    image.fix_origin();
    const ElfImage::Initialisers initialisers = image.take_initialisers();
    const std::string path = unique_path_to(file_);
    if (!(std::ofstream(path, std::ios::binary) << image.bytes()).flush()) {
      throw std::system_error(errno, std::generic_category(), "cannot copy it");
    }
    try_new_libraries(image, file_);
    link(path);
    initialise(initialisers);
    return library_;
  }

  [[nodiscard]] const std::optional<femode_t>& float_mode() const { return float_mode_; }

 private:
  void link(const std::string& path) {
    const FloatModeGuard float_mode;
    const std::set<std::string> before = loaded_objects();
    library_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    note_float_mode();
    if (library_ != nullptr) return remember_new_libraries(before, path);
    std::string why = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps one for each thread.
    if (why.starts_with(path + ": ")) why.erase(0, path.size() + 2);
    // The library's name ends in its ABI version.
    if (why.starts_with("liborrery_ecs.so")) why += "; it is for another release, so rebuild it";
    throw std::runtime_error(why);
  }

  void initialise(ElfImage::Initialisers initialisers) {
    link_map* map = nullptr;
    dlinfo(library_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives the address as a number.
    const auto* const first = reinterpret_cast<Initialiser*>(map->l_addr + initialisers.offset);
    for (const Initialiser initialiser : std::span(first, initialisers.count)) {
      // The mode is put back after each, since the next may compute a constant or start a thread.
      const FloatModeGuard float_mode;
      call_initialiser(initialiser);
      note_float_mode();
    }
  }

  void note_float_mode() {
    const volatile float smallest = std::numeric_limits<float>::min();
    if (smallest / 2 == 0) fegetmode(&float_mode_.emplace());
  }

  int file_;
  void* library_ = nullptr;
  std::optional<femode_t> float_mode_;
};

Plugin entry_of(void* library) {
  const FloatModeGuard float_mode;
  const auto entry_point =
      reinterpret_cast<const Plugin* (*)()>(dlsym(library, plugin_entry_point));
  const Plugin* plugin = entry_point == nullptr ? nullptr : entry_point();
  if (plugin == nullptr) throw std::runtime_error("it has no entry point; add ORRERY_PLUGIN to it");
  if (plugin->abi != abi_version) {
    throw std::runtime_error(
        fmt::format("it was built for ABI version {}, and this daemon has {}; rebuild it",
                    plugin->abi, abi_version));
  }
  if (plugin->name == nullptr || plugin->build == nullptr || plugin->version == nullptr) {
    throw std::runtime_error("its name, build function or version is null");
  }
  return *plugin;
}

LoadedPlugin load_file(const std::string& name_or_path, const fs::path& folder, bool reload) {
  const fs::path path =
      is_plugin_path(name_or_path) ? fs::path(name_or_path) : find_plugin(name_or_path, folder);
  try {
    std::string bytes = read_library(path);
    const fs::path absolute = fs::absolute(path);
    if (reload) require_unchanged_libraries(ElfImage(bytes, absolute.parent_path()));
    LoadedPlugin plugin = load_build(std::move(bytes), absolute);
    plugin.load_again = [name_or_path, folder] { return load_file(name_or_path, folder, true); };
    return plugin;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("cannot load the plugin {}: {}", path.string(), error.what()));
  }
}

}  // namespace

fs::path plugin_folder() {
  return fs::canonical("/proc/self/exe").parent_path().parent_path() / "lib/orrery/plugins";
}

std::string digest_of(std::string_view bytes) {
  const XXH128_hash_t digest = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("xxh128:{:016x}{:016x}", digest.high64, digest.low64);
}

LoadedPlugin load_build(std::string bytes, const fs::path& path) {
  const auto copy = std::make_shared<PrivateCopy>(path.filename().string().substr(0, 100));
  const Plugin entry = entry_of(copy->open(ElfImage(bytes, path.parent_path())));
  const auto kept = std::make_shared<const std::string>(std::move(bytes));
  return {entry, kept, digest_of(*kept), path, copy->float_mode(), copy};
}

LoadedPlugin load_plugin(const std::string& name_or_path, const fs::path& folder) {
  return load_file(name_or_path, folder, false);
}

}  // namespace orrery::server
