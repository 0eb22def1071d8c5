#include "base/secret_file.hpp"

#include "base/log.hpp"
#include "base/text.hpp"

namespace orrery::server {

SecretFile read_again(const std::string& path, std::string_view kind, const SecretFile& held) {
  // A pipe can be read only once.
  std::error_code missing;
  if (path.empty() || (!held.path.empty() && std::filesystem::is_other(path, missing))) return held;
  return {path, read_text_file(path, kind)};
}

bool FileReload::attempt(const std::function<bool()>& load) {
  try {
    const bool changed = load();
    if (changed) log::write(log::Level::info, "reloaded the " + what_);
    failure_.clear();
    return changed;
  } catch (const std::runtime_error& error) {
    if (failure_ != error.what()) {
      log::write(log::Level::error, "keeping the " + what_ + " in use", {{"error", error.what()}});
    }
    failure_ = error.what();
    return false;
  }
}

}  // namespace orrery::server
