#pragma once

#include <termios.h>

#include <optional>
#include <string>

namespace orrery::cli {

/// Switches the terminal to full-screen mode, and restores it when destroyed.
class Screen {
 public:
  /// Returns whether standard output is a terminal that can redraw.
  static bool available();

  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  /// Returns whether key presses arrive on standard input one at a time.
  [[nodiscard]] bool has_keys() const { return saved_modes_.has_value(); }
  /// Redraws the screen with as much of `text` as fits. The text must already be printable.
  void show(const std::string& text) const;

 private:
  std::optional<termios> saved_modes_;
};

}  // namespace orrery::cli
