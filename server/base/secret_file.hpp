#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace orrery::server {

/// The path and the contents of a certificate, key or tokens file.
struct SecretFile {
  std::string path;
  std::string text;

  friend bool operator==(const SecretFile&, const SecretFile&) = default;
};

/// Reads the file as `read_text_file` does. Returns `held`, which is what was read last time, if
/// the path is empty or is a pipe that has been read.
SecretFile read_again(const std::string& path, std::string_view kind, const SecretFile& held);

/// Logs how the reloads of one thing go. A failure that repeats is logged once.
class FileReload {
 public:
  explicit FileReload(std::string_view what) : what_(what) {}

  /// `load` returns whether anything has changed, or throws `std::runtime_error` and changes
  /// nothing. Returns whether something new is in use.
  bool attempt(const std::function<bool()>& load);
  [[nodiscard]] bool failed() const { return !failure_.empty(); }

 private:
  std::string what_;
  std::string failure_;
};

}  // namespace orrery::server
