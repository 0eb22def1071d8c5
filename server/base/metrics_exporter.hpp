#pragma once

#include <memory>

#include "base/address.hpp"
#include "base/metrics.hpp"

namespace prometheus {
class Collectable;
class Exposer;
}  // namespace prometheus

namespace orrery::server {

/// Serves /metrics for Prometheus, on threads of its own.
class MetricsExporter {
 public:
  /// Throws `std::runtime_error` if it cannot listen.
  MetricsExporter(const Metrics& metrics, Address address);
  ~MetricsExporter();

  /// The listening address, with the port that was actually bound.
  [[nodiscard]] const Address& address() const { return address_; }

 private:
  Address address_;
  std::shared_ptr<prometheus::Collectable> collector_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace orrery::server
