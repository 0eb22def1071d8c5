#include "node/crash_log.hpp"

#include <fmt/core.h>

#include <orrery/host/quote.hpp>
#include <orrery/value.hpp>

#include "base/backtrace.hpp"
#include "base/log.hpp"

namespace orrery::server {
namespace {

std::string text_of_scalar(const Scalar& scalar) {
  return std::visit(
      []<class V>(const V& value) {
        if constexpr (std::is_same_v<V, std::string>) {
          return host::quote(value);
        } else if constexpr (std::is_same_v<V, Bytes>) {
          return fmt::format("{} bytes", value.size());
        } else if constexpr (std::is_same_v<V, Packed>) {
          return std::string();
        } else if constexpr (std::is_same_v<V, Entity>) {
          return std::to_string(value.id());
        } else {
          return fmt::format("{}", value);
        }
      },
      scalar);
}

/// Spells a value much as C++ would. Once `out` is long, the parts that are left become "...".
void append_text(PackedView value, std::string& out) {
  constexpr std::size_t max_bytes = 256;
  const Shape& shape = value.shape();
  if (shape.kind() == Shape::Kind::scalar) {
    out += text_of_scalar(value.value());
  } else if (shape.kind() == Shape::Kind::optional) {
    value.size() == 0 ? static_cast<void>(out += "null") : append_text(value[0], out);
  } else {
    const bool is_list = shape.element() && !shape.key();
    out += is_list ? '[' : '{';
    auto part = value.begin();
    for (; part != PackedView::end() && out.size() < max_bytes; ++part) {
      if (part.index() > 0) out += ", ";
      if (shape.key()) out += text_of_scalar(part.key().value()) + ": ";
      if (!shape.element()) out += shape.members()[part.index()].name + ": ";
      append_text(*part, out);
    }
    if (part != PackedView::end()) out += fmt::format(" ... {} in all", value.size());
    out += is_list ? ']' : '}';
  }
}

std::string text_of_input(const Value& input) {
  constexpr std::size_t max_fields = 32;
  const std::span fields = input.type().fields();
  std::string text;
  for (std::size_t i = 0; i < std::min(fields.size(), max_fields); ++i) {
    std::string value;
    append_text({fields[i].shape, PackedWriter().value(input.get(i)).finish()}, value);
    text += fmt::format("{}{}: {}", i == 0 ? "" : ", ", fields[i].name, value);
  }
  return fmt::format("{}{{{}{}}}", input.type().name(), text,
                     fields.size() > max_fields ? ", ..." : "");
}

std::string text_of_rows(std::span<const Entity> rows) {
  if (rows.size() == 1) return fmt::format("entity {}", rows[0].id());
  return fmt::format("one of {} rows, from entity {} to entity {}", rows.size(), rows.front().id(),
                     rows.back().id());
}

}  // namespace

CrashReport report_of(std::string_view cause, const std::optional<host::GameCodeSite>& site) {
  CrashReport report{.cause = cause};
  if (!site) return report;
  report.kind = site->kind;
  report.plugin = site->plugin;
  report.name = site->name;
  if (site->input) {
    report.input_type = site->input->type;
    report.input_arrival = site->input->arrival;
    report.input_digest = site->input->digest;
    report.input_timer = site->input->timer;
    report.input_sender = site->input_sender;
  }
  return report;
}

void log_crash(const Crash& crash) {
  const CrashReport& report = crash.report;
  log::write(log::Level::error, report.describe(),
             {{"plugin", report.plugin.view()}, {"tick", std::to_string(report.tick)}});
  // The first line goes out before anything that a corrupt world could break.
  log::flush();
  if (!crash.site) return;
  if (crash.site->input) {
    const Value input(*crash.site->input_type, crash.site->input_record);
    log::write(log::Level::error, "in hand", {{"input", text_of_input(input)}});
  }
  if (!crash.site->rows.empty()) {
    log::write(log::Level::error, "in hand", {{"rows", text_of_rows(crash.site->rows)}});
  }
  log::flush();
}

void log_backtrace(const Crash& crash) {
  const std::vector<std::string> frames = describe_frames(crash.frames);
  for (std::size_t depth = 0, end = 0; depth < frames.size(); depth = end) {
    while (end < frames.size() && frames[end] == frames[depth]) ++end;
    const std::string repeats = end - depth == 1 ? "" : fmt::format(" ({} times)", end - depth);
    log::write(log::Level::error, fmt::format("backtrace #{} {}{}", depth, frames[depth], repeats));
  }
  log::flush();
}

}  // namespace orrery::server
