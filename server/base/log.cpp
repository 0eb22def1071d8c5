#include "base/log.hpp"

#include <fmt/chrono.h>
#include <spdlog/async.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <mutex>

#include "base/text.hpp"

namespace orrery::server::log {
namespace {

constexpr std::size_t queued_lines = 4096;
constexpr std::chrono::seconds flush_timeout{1};

/// A sink that bypasses stdio, whose lock would make the process's exit wait on a full pipe.
class StandardError final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  void await_flush(spdlog::logger& logger) {
    std::unique_lock lock(flush_mutex_);
    flushed_ = false;
    logger.flush();
    flush_done_.wait_for(lock, flush_timeout, [this] { return flushed_; });
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    std::string_view rest(message.payload.data(), message.payload.size());
    while (!rest.empty()) {
      const ssize_t written = ::write(STDERR_FILENO, rest.data(), rest.size());
      if (written < 0 && errno != EINTR) return;
      if (written > 0) rest.remove_prefix(written);
    }
  }

  void flush_() override {
    const std::lock_guard lock(flush_mutex_);
    flushed_ = true;
    flush_done_.notify_all();
  }

  std::mutex flush_mutex_;
  std::condition_variable flush_done_;
  bool flushed_ = false;
};

struct Writer {
  Level level;
  Format format;
  std::shared_ptr<StandardError> sink = std::make_shared<StandardError>();
  std::shared_ptr<spdlog::details::thread_pool> thread =
      std::make_shared<spdlog::details::thread_pool>(queued_lines, 1);
  std::shared_ptr<spdlog::logger> logger = std::make_shared<spdlog::async_logger>(
      "orreryd", sink, thread, spdlog::async_overflow_policy::overrun_oldest);
};

// Never destroyed: libraries log from their own threads until the process ends, and joining a
// writer that is blocked on a full pipe would hang the exit.
std::atomic<Writer*> global_writer = nullptr;

bool needs_quotes(std::string_view value) {
  return value.empty() || std::ranges::any_of(value, [](char c) {
           return static_cast<signed char>(c) <= ' ' || c == '"' || c == '=' || c == 0x7F;
         });
}

}  // namespace

void start(Level level, Format format) { global_writer = new Writer{level, format}; }

void flush() {
  if (Writer* writer = global_writer) writer->sink->await_flush(*writer->logger);
}

std::string format_line(Format format, std::chrono::system_clock::time_point time, Level level,
                        std::string_view message, std::span<const Field> fields) {
  constexpr std::array names{"debug", "info", "warn", "error"};
  const char* name = names.at(static_cast<std::size_t>(level));
  const std::string when =
      fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(time)),
                  time.time_since_epoch() / std::chrono::milliseconds(1) % 1000);

  if (format == Format::json) {
    std::string line =
        fmt::format(R"({{"time":"{}","level":"{}","message":{})", when, name, json_string(message));
    for (const auto& [key, value] : fields) {
      line += fmt::format(R"(,"{}":{})", key, json_string(value));
    }
    return line + "}\n";
  }
  std::string line = fmt::format("{} {:5} {}", when, name, one_line(message));
  for (const auto& [key, value] : fields) {
    line += fmt::format(" {}={}", key, needs_quotes(value) ? json_string(value) : value);
  }
  return line + '\n';
}

bool enabled(Level level) {
  const Writer* writer = global_writer;
  return writer != nullptr && level >= writer->level;
}

bool is_backed_up() {
  const Writer* writer = global_writer;
  return writer != nullptr && writer->thread->queue_size() >= queued_lines / 4;
}

void write(Level level, std::string_view message, std::span<const Field> fields) {
  if (!enabled(level)) return;
  const Writer* writer = global_writer;
  const std::string line =
      format_line(writer->format, std::chrono::system_clock::now(), level, message, fields);
  writer->logger->log(spdlog::level::info, spdlog::string_view_t(line));
}

}  // namespace orrery::server::log
