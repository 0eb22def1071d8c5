#pragma once

#include <atomic>

#include "base/clock.hpp"
#include "base/settings.hpp"

namespace orrery::server {

/// Whether only this machine reaches the port.
inline bool is_local(const PlayerSettings& settings) {
  return settings.listen && settings.listen->is_loopback() && !settings.behind_proxy;
}

/// Decides which web pages may use the port. It is thread-safe.
class OriginPolicy {
 public:
  explicit OriginPolicy(PlayerSettings settings) : settings_(std::move(settings)) {}

  /// Takes the Origin and Host headers of a request for a WebSocket. A browser does not show why it
  /// was refused, so a refusal is logged, at most once in 10 seconds.
  [[nodiscard]] bool admit(std::string_view origin, std::string_view host);
  /// Whether the page is served under that name. A site that has pointed its own name at this
  /// machine (DNS rebinding) must not read a page that is meant for this machine alone.
  [[nodiscard]] bool serves_host(std::string_view host) const;

 private:
  [[nodiscard]] bool allows(std::string_view origin, std::string_view host) const;
  [[nodiscard]] bool is_listed(std::string_view origin) const;

  const PlayerSettings settings_;
  std::atomic<Time> next_warning_{};
};

}  // namespace orrery::server
