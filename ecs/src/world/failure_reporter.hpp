#pragma once

#include <cstdint>
#include <memory>

#include "orrery/diagnostics.hpp"

namespace orrery::detail {

/// Passes the exceptions caught from systems and observers to the Diagnostics, and counts those of
/// observers.
struct FailureReporter {
  void report(const Failure& failure) noexcept {
    if (failure.source == Failure::Source::observer) ++observer_failures;
    try {
      diagnostics->on_failure(failure);
    } catch (...) {  // NOLINT(bugprone-empty-catch)
      // The exception is dropped: a change may be half applied, and there is nowhere else to report
      // it.
    }
  }

  /// Never null.
  std::shared_ptr<Diagnostics> diagnostics = std::make_shared<LoggingDiagnostics>();
  std::uint64_t observer_failures = 0;
};

}  // namespace orrery::detail
