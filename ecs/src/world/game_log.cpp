#include <array>
#include <atomic>
#include <charconv>
#include <cstdio>

#include "orrery/host/game_code.hpp"
#include "orrery/host/log_sink.hpp"
#include "world/game_code_scope.hpp"
#include "world/one_line.hpp"

namespace orrery {
namespace {

std::atomic<void (*)(const host::GameLogLine&)> log_sink = nullptr;

void log_to_standard_error(const host::GameLogLine& line) {
  if (line.level == game_log::Level::debug) return;
  constexpr std::array levels{"debug", "info", "warn", "error"};
  std::string text = levels.at(static_cast<std::size_t>(line.level));
  text.append(" ").append(line.message);
  for (const game_log::Field& field : line.fields) {
    text.append(" ").append(field.name).append("=").append(field.text());
  }
  std::fprintf(stderr, "%s\n", detail::on_one_line(text).c_str());
}

}  // namespace

std::string game_log::Field::text() const {
  return std::visit(
      []<class V>(V held) -> std::string {
        if constexpr (std::is_same_v<V, bool>) {
          return held ? "true" : "false";
        } else if constexpr (std::is_arithmetic_v<V>) {
          std::array<char, 32> digits;
          return {digits.data(), std::to_chars(digits.begin(), digits.end(), held).ptr};
        } else {
          return std::string(held);
        }
      },
      value);
}

void game_log::write(Level level, std::string_view message, Fields fields) {
  host::GameLogLine line{level, message, fields, {}, {}};
  if (const detail::GameCodeScope* const scope = detail::GameCodeScope::current()) {
    line.plugin = scope->plugin();
    line.source = scope->name();
  }
  const auto sink = log_sink.load();
  (sink != nullptr ? sink : log_to_standard_error)(line);
}

void host::set_log_sink(void (*sink)(const GameLogLine& line)) { log_sink = sink; }

}  // namespace orrery
