#pragma once

#include <chrono>
#include <filesystem>
#include <string>

#include "client/process.hpp"
#include "client/temporary_folder.hpp"

namespace orrery::e2e {

using client::Arguments;
using client::wait_until;
using client::operator+;

/// Far more than anything should take, even under a sanitizer on a busy machine.
constexpr std::chrono::seconds patience(120);

struct Outcome {
  int exit_code;
  std::string output;
  std::string errors;
};

/// Runs a program to its end.
Outcome run(const Arguments& command);

/// Gets a page with curl.
Outcome fetch(const std::string& url);

/// The path of one of the plugins in this folder.
std::string test_plugin(const std::string& name);

std::string read_file(const std::filesystem::path& path);

/// A temporary folder, removed with this object.
class Folder {
 public:
  [[nodiscard]] std::string path(const std::string& name) const { return folder_.path() / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& contents) const;

 private:
  client::TemporaryFolder folder_;
};

}  // namespace orrery::e2e
