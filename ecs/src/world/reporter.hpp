#pragma once

#include <cstdint>
#include <memory>

#include "orrery/diagnostics.hpp"

namespace orrery::detail {

/// Where contained exceptions go.
struct Reporter {
  void report(const Fault& fault) noexcept {
    if (fault.source == Fault::Source::observer) ++observer_faults;
    try {
      diagnostics->on_fault(fault);
    } catch (...) {  // NOLINT(bugprone-empty-catch)
      // A change is half done, and nobody is left to tell.
    }
  }

  /// Never null.
  std::shared_ptr<Diagnostics> diagnostics = std::make_shared<LoggingDiagnostics>();
  std::uint64_t observer_faults = 0;
};

}  // namespace orrery::detail
