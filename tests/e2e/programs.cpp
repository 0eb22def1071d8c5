#include "programs.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace orrery::e2e {

ProcessResult run(const Arguments& command) {
  client::Process process(command);
  const int exit_code = process.wait(test_timeout);
  return {exit_code, process.output(), process.errors()};
}

ProcessResult fetch(const std::string& url) {
  return run({"curl", "--silent", "--show-error", "--fail", "--globoff", "--noproxy", "*", url});
}

std::string test_plugin(const std::string& name) { return TEST_PLUGIN_DIR "/" + name + ".so"; }

std::string flavour_of(const std::string& name, const std::string& flavour) {
  const std::string plain = "flavour:plain           ";
  std::string wanted = "flavour:" + flavour;
  wanted.resize(plain.size(), ' ');
  std::string bytes = read_file(test_plugin(name));
  return bytes.replace(bytes.find(plain), plain.size(), wanted);
}

std::string read_file(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

std::string Folder::write(const std::string& name, const std::string& contents) const {
  std::ofstream(path(name), std::ios::binary) << contents;
  return path(name);
}

}  // namespace orrery::e2e
