#pragma once

#include <chrono>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace orrery::server::log {

enum class Level { debug, info, warn, error };
enum class Format { text, json };

using Field = std::pair<std::string_view, std::string_view>;
using Fields = std::initializer_list<Field>;

/// Sends the log to standard error from now on. A thread of its own does the writing, and the
/// oldest lines are dropped if it cannot keep up, so no caller waits on a disk or a pipe.
void start(Level level, Format format);

/// Waits up to a second for the queued lines to be written.
void flush();

/// Formats a log record as a single line, whatever characters its text holds.
std::string format_line(Format format, std::chrono::system_clock::time_point time, Level level,
                        std::string_view message, std::span<const Field> fields);

[[nodiscard]] bool enabled(Level level);
/// Whether so many lines wait to be written that the rest of the queue is kept for the daemon's
/// own.
[[nodiscard]] bool is_backed_up();

void write(Level level, std::string_view message, std::span<const Field> fields);
inline void write(Level level, std::string_view message, Fields fields = {}) {
  write(level, message, std::span(fields));
}

}  // namespace orrery::server::log
