#pragma once

#include <cstdint>
#include <memory>

#include "orrery/diagnostics.hpp"

namespace orrery::detail {

/// Where contained exceptions go.
struct FailureReporter {
  void report(const Failure& failure) noexcept {
    if (failure.source == Failure::Source::observer) ++observer_failures;
    try {
      diagnostics->on_failure(failure);
    } catch (...) {  // NOLINT(bugprone-empty-catch)
      // A change is half done, and nobody is left to tell.
    }
  }

  /// Never null.
  std::shared_ptr<Diagnostics> diagnostics = std::make_shared<LoggingDiagnostics>();
  std::uint64_t observer_failures = 0;
};

}  // namespace orrery::detail
