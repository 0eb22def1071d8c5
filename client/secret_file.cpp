#include "client/secret_file.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <stdexcept>
#include <system_error>

namespace orrery::client {
namespace {

std::string read_file(const char* flag, const std::string& path) {
  constexpr std::size_t max_bytes = 1 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string text(max_bytes + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad())
    throw_bad_file(flag, path, std::generic_category().message(errno));
  if (!file.eof()) throw_bad_file(flag, path, "it is larger than 1 MiB");
  text.resize(static_cast<std::size_t>(file.gcount()));
  return absl::StrReplaceAll(text, {{"\uFEFF", ""}});
}

}  // namespace

void throw_bad_file(const char* flag, const std::string& path, const std::string& why) {
  throw std::invalid_argument(absl::StrCat("cannot use ", path, " (", flag, "): ", why));
}

// Every connection reads its files again, to pick up renewed secrets. A pipe can be read only
// once, so its contents are cached.
std::string read_secret(const char* flag, const std::string& path) {
  if (std::error_code missing; !std::filesystem::is_other(path, missing)) {
    return read_file(flag, path);
  }
  static std::mutex mutex;
  static std::map<std::string, std::string> pipes;
  const std::scoped_lock lock(mutex);
  if (!pipes.contains(path)) pipes.emplace(path, read_file(flag, path));
  return pipes.at(path);
}

std::string read_pem(const char* flag, const std::string& path) {
  if (path.empty()) return {};
  std::string text = read_secret(flag, path);
  if (text.find("-----BEGIN ") == std::string::npos) throw_bad_file(flag, path, "it is not PEM");
  return text;
}

}  // namespace orrery::client
