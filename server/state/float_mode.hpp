#pragma once

#include <cfenv>

namespace orrery::server {

/// Puts the thread back in the default floating-point mode when it is destroyed. Code that was
/// linked with -ffast-math flushes tiny numbers to zero from the moment that it is loaded, on the
/// thread that loads it and on every thread that is started from there.
struct FloatModeGuard {
  FloatModeGuard() = default;
  FloatModeGuard(const FloatModeGuard&) = delete;
  FloatModeGuard& operator=(const FloatModeGuard&) = delete;
  ~FloatModeGuard() { std::fesetenv(FE_DFL_ENV); }
};

}  // namespace orrery::server
