#pragma once

#include "base/listener.hpp"
#include "base/page_server.hpp"

namespace orrery::server {

/// Serves /metrics for Prometheus, on threads of its own.
class MetricsExporter {
 public:
  /// Throws `std::runtime_error` if it cannot listen.
  MetricsExporter(Metrics& metrics, Address address);

  /// The listening address, with the port that was actually bound.
  [[nodiscard]] const Address& address() const { return listener_.address(); }

 private:
  PageServer server_;
  /// Declared last, so that it stops before the server does.
  Listener listener_;
};

}  // namespace orrery::server
