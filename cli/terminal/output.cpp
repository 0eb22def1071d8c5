#include "cli/terminal/output.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>

#include "cli/terminal/text.hpp"

namespace orrery::cli {

void write_output(std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

void write_file(const std::string& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  file << content;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

bool output_closed() {
  pollfd output{.fd = STDOUT_FILENO};
  return poll(&output, 1, 0) > 0;
}

void print_line(std::string_view line) { write_output(printable(line) + '\n'); }

void print_lines(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    print_line(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

void print_note(std::string_view line) { std::fputs((printable(line) + '\n').c_str(), stderr); }

}  // namespace orrery::cli
