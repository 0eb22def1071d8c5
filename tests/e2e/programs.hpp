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

/// This is far longer than anything should take, even under a sanitizer on a busy machine.
constexpr std::chrono::seconds test_timeout(120);

/// Holds the exit code and the output of a program that has ended.
struct ProcessResult {
  int exit_code;
  std::string output;
  std::string errors;
};

/// Runs a program to its end.
ProcessResult run(const Arguments& command);

/// Gets a page with curl.
ProcessResult fetch(const std::string& url);

/// Returns the path of a plugin that was built from tests/e2e/plugins.
std::string test_plugin(const std::string& name);

/// Returns the bytes of such a plugin, with another word for plugins/flavour.hpp.
std::string flavour_of(const std::string& name, const std::string& flavour);

std::string read_file(const std::filesystem::path& path);

/// Gives a test a temporary folder to write files in, and removes the folder afterwards.
class Folder {
 public:
  [[nodiscard]] std::string path(const std::string& name) const { return folder_.path() / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& contents) const;

 private:
  client::TemporaryFolder folder_;
};

}  // namespace orrery::e2e
