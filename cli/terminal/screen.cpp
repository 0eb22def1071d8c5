#include "cli/terminal/screen.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "cli/terminal/output.hpp"

namespace orrery::cli {
namespace {

// These sequences enter and leave the alternate screen, with the cursor hidden and line wrapping
// off.
constexpr const char* enter_screen = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr const char* leave_screen = "\x1b[?7h\x1b[?25h\x1b[?1049l";

}  // namespace

bool Screen::available() {
  const char* kind = std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe)
  return isatty(STDOUT_FILENO) == 1 && kind != nullptr && std::string_view(kind) != "dumb";
}

Screen::Screen() {
  write_output(enter_screen);
  termios modes{};
  if (tcgetpgrp(STDIN_FILENO) != getpgrp() || tcgetattr(STDIN_FILENO, &modes) != 0) return;
  saved_modes_ = modes;
  modes.c_lflag &= ~(ICANON | ECHO);
  modes.c_cc[VMIN] = 1;
  // The suspend and quit keys are disabled, because they would return to the shell without
  // restoring the terminal.
  modes.c_cc[VSUSP] = modes.c_cc[VQUIT] = _POSIX_VDISABLE;
  tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

Screen::~Screen() {
  if (saved_modes_) tcsetattr(STDIN_FILENO, TCSAFLUSH, &*saved_modes_);
  std::fputs(leave_screen, stdout);
  std::fflush(stdout);
}

void Screen::show(const std::string& text) const {
  std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  if (winsize size{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0) {
    lines.resize(std::min<std::size_t>(lines.size(), size.ws_row));
  }
  // Erasing line by line, and not the whole screen first, avoids flicker.
  write_output("\x1b[H" + absl::StrJoin(lines, "\x1b[K\n") + "\x1b[J");
}

}  // namespace orrery::cli
