#pragma once

#include <memory>

#include "config/address.hpp"
#include "metrics/metrics.hpp"

namespace prometheus {
class Collectable;
class Exposer;
}  // namespace prometheus

namespace orrery::server {

/// Serves /metrics for Prometheus, on threads of its own.
class Exporter {
 public:
  /// Throws `std::runtime_error` if it cannot listen.
  Exporter(const Metrics& metrics, Address address);
  ~Exporter();

  /// With the port that was bound.
  [[nodiscard]] const Address& address() const { return address_; }

 private:
  Address address_;
  std::shared_ptr<prometheus::Collectable> collector_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace orrery::server
