#include "state/plugin_loader.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <orrery/host/suggestion.hpp>
#include <system_error>
#include "base/settings.hpp"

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

/// The dynamic loader trusts the ELF headers, and so would crash on a half-copied file.
void require_whole_library(std::string_view image) {
  const auto require = [&](std::uint64_t offset, std::uint64_t size) {
    if (offset > image.size() || size > image.size() - offset) {
      throw std::runtime_error("the file is cut short; copy it again");
    }
  };
  if (!image.starts_with(ELFMAG)) throw std::runtime_error("it is not a shared library");
  Elf64_Ehdr header{};
  require(0, sizeof(header));
  std::memcpy(&header, image.data(), sizeof(header));
  if (header.e_ident[EI_CLASS] != ELFCLASS64) throw std::runtime_error("it is not 64-bit code");

  require(header.e_shoff, std::uint64_t{header.e_shnum} * header.e_shentsize);
  require(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    std::memcpy(&segment, image.data() + header.e_phoff + i * sizeof(segment), sizeof(segment));
    require(segment.p_offset, segment.p_filesz);
  }
}

/// g++ marks the statics of inline functions and templates as unique in the process, unless it is
/// told not to. A reloaded plugin would then use those of its old version.
void weaken_unique_symbols(std::string& image) {
  Elf64_Ehdr header{};
  std::memcpy(&header, image.data(), sizeof(header));
  for (std::size_t i = 0; header.e_shentsize == sizeof(Elf64_Shdr) && i < header.e_shnum; ++i) {
    Elf64_Shdr section{};
    std::memcpy(&section, &image[header.e_shoff + i * sizeof(section)], sizeof(section));
    if (section.sh_type != SHT_DYNSYM || section.sh_offset > image.size()) continue;
    const std::span symbols(&image[section.sh_offset],
                            std::min(section.sh_size, image.size() - section.sh_offset));
    for (std::size_t at = offsetof(Elf64_Sym, st_info); at < symbols.size();
         at += sizeof(Elf64_Sym)) {
      if (ELF64_ST_BIND(static_cast<unsigned char>(symbols[at])) != STB_GNU_UNIQUE) continue;
      symbols[at] = static_cast<char>(ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbols[at])));
    }
  }
}

/// A library that is loaded from a file in memory.
class PrivateCopy {
 public:
  explicit PrivateCopy(const std::string& name) : file_(memfd_create(name.c_str(), MFD_CLOEXEC)) {
    if (file_ < 0) throw std::system_error(errno, std::generic_category(), "cannot copy it");
    // The path has the process id in place of "self", so that debuggers can open it too.
    path_ = fs::canonical("/proc/self/fd") / std::to_string(file_);
  }
  PrivateCopy(const PrivateCopy&) = delete;
  PrivateCopy& operator=(const PrivateCopy&) = delete;

  ~PrivateCopy() {
    if (library_ != nullptr) dlclose(library_);
    // The loader identifies a library by its path. While it stays loaded, the path must not be
    // reused.
    if (dlopen(path_.c_str(), RTLD_NOW | RTLD_NOLOAD) == nullptr) close(file_);
  }

  void* open(std::string_view image) {
    if (!(std::ofstream(path_, std::ios::binary) << image).flush()) {
      throw std::system_error(errno, std::generic_category(), "cannot copy it");
    }
    library_ = dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library_ != nullptr) return library_;
    std::string why = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps one for each thread.
    if (why.starts_with(path_ + ": ")) why.erase(0, path_.size() + 2);
    // The library's name ends in its ABI version.
    if (why.starts_with("liborrery_ecs.so")) why += "; it is for another release, so rebuild it";
    throw std::runtime_error(why);
  }

 private:
  int file_;
  std::string path_;
  void* library_ = nullptr;
};

Plugin entry_of(void* library) {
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

}  // namespace

fs::path plugin_folder() {
  return fs::canonical("/proc/self/exe").parent_path().parent_path() / "lib/orrery/plugins";
}

LoadedPlugin load_plugin(const std::string& name_or_path, const fs::path& folder) {
  const fs::path path =
      is_plugin_path(name_or_path) ? fs::path(name_or_path) : find_plugin(name_or_path, folder);
  try {
    std::string image = read_library(path);
    require_whole_library(image);
    const XXH128_hash_t digest = XXH3_128bits(image.data(), image.size());
    weaken_unique_symbols(image);
    const auto copy = std::make_shared<PrivateCopy>(path.filename().string().substr(0, 100));
    return {entry_of(copy->open(image)),
            fmt::format("xxh128:{:016x}{:016x}", digest.high64, digest.low64), copy,
            [name_or_path, folder] { return load_plugin(name_or_path, folder); }};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("cannot load the plugin {}: {}", path.string(), error.what()));
  }
}

}  // namespace orrery::server
