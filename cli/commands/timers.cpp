// The commands that show and cancel timers.

#include "cli/commands/commands.hpp"
#include "cli/commands/write_options.hpp"
#include "cli/syntax/catalog.hpp"
#include "cli/syntax/field_group.hpp"
#include "cli/syntax/numbers.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

std::string text_of_ticks(std::uint64_t ticks, double tick_rate) {
  return fmt::format("{:.2f} s", static_cast<double>(ticks) / tick_rate);
}

void print_timers(const Invocation& invocation, const v1::ListTimersResponse& response) {
  const double tick_rate = invocation.daemon().call(v1::GetStatusRequest()).tick_rate();
  const Catalog catalog(invocation.daemon());
  const std::uint64_t now = response.stamp().tick();
  ValueFormatter values(invocation, ValueFormatter::Width::cell);
  Table table({"TIMER", "TYPE", "TICK", "IN", "EVERY", "OWNER", "VALUE"});
  for (const v1::Timer& timer : response.timers()) {
    table.add({std::to_string(timer.id()), timer.type(), std::to_string(timer.due_tick()),
               timer.due_tick() <= now ? "held" : text_of_ticks(timer.due_tick() - now, tick_rate),
               timer.period_ticks() == 0 ? "-" : text_of_ticks(timer.period_ticks(), tick_rate),
               timer.owner() == 0 ? "-" : std::to_string(timer.owner()),
               timer.omitted()
                   ? "<too large>"
                   : format_struct(timer.value(), catalog.type(timer.type()).fields(), values)});
  }
  write_output(table.take_text());
  values.explain_cuts();
}

ExitCode run_timers(const Invocation& invocation) {
  v1::ListTimersRequest request;
  if (!invocation.operands().empty()) request.set_type(invocation.operands()[0]);
  request.set_owner(invocation.unsigned_value("--owner", 1, UINT64_MAX).value_or(0));
  request.set_limit(
      static_cast<std::uint32_t>(invocation.unsigned_value("--limit", 1, 10'000).value_or(0)));
  const auto response = invocation.daemon().call(request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  if (!response.timers().empty()) print_timers(invocation, response);
  const std::string matched = format_count(response.matched(), "timer", "timers");
  print_note(std::cmp_equal(response.timers_size(), response.matched())
                 ? matched
                 : fmt::format("the first {} of {}", response.timers_size(), matched));
  return ExitCode::ok;
}

ExitCode run_cancel(const Invocation& invocation) {
  v1::CancelTimerRequest request;
  request.set_id(parse_unsigned("the timer's id", invocation.operands().at(0), 1));
  const auto response = send_write(invocation, request);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  print_line(fmt::format("cancelled timer {} at tick {}", request.id(), response.stamp().tick()));
  return ExitCode::ok;
}

}  // namespace

Command timers_command() {
  return {.name = "timers",
          .summary = "List the timers that are due first",
          .operands = {"TYPE", "Only the timers that deliver this event", 0, 1},
          .flags = {{"--owner", "ID", "Only the timers of this entity"},
                    {"--limit", "N", "List at most this many; 100 by default, and up to 10000"},
                    full_flag},
          .examples = {"timers", "timers Ripen --owner 4294967296"},
          .run = run_timers};
}

Command cancel_command() {
  return {.name = "cancel",
          .summary = "Cancel a timer",
          .operands = {"TIMER", "Its id, as `timers` shows it", 1, 1},
          .flags = with_write_flags({}),
          .examples = {"cancel 17"},
          .run = run_cancel};
}

}  // namespace orrery::cli
