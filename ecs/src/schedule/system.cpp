#include "schedule/system.hpp"

#include "query/row_failures.hpp"
#include "schema/digest.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {

void SystemRun::describe_other_throws() {
  if (row_throws <= 1) return;
  error += "; " + std::to_string(row_throws) + " throws in all";
  if (jobs_given_up == 0) return;
  error += ", and " + std::to_string(jobs_given_up) + " of " + std::to_string(numbered_jobs) +
           " jobs ended at the limit of " + std::to_string(RowFailures::max_throws);
}

void System::begin_run(std::uint64_t tick) {
  run.seed = digest(random_key, tick);
  run.start = SystemRun::Clock::time_point::max();
  run.end = {};
  run.busy = run.preparing = {};
  run.error.clear();
  run.row_throws = run.jobs_given_up = 0;
  run.writes.store(0, std::memory_order_relaxed);
}

std::string label_of(const System& system) {
  return (system.handled == nullptr ? "system " : "handler ") + quote(system.name);
}

std::string reason_for_rejected(const System& system, Command::Op op, const std::string& why) {
  return label_of(system) +
         (op == Command::Op::spawn ? " could not spawn: " : " could not write: ") + why;
}

}  // namespace orrery::detail
