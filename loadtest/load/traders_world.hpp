#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "load/census.hpp"
#include "load/target.hpp"

namespace orrery::load {

/// Makes the calls that the mode `handoffs` needs of one daemon with the plugin `traders`.
class TradersWorld {
 public:
  struct Trader {
    std::uint64_t entity = 0;
    std::string name;
    std::uint64_t chest = 0;
    std::uint64_t journeys = 0;
  };
  /// The plugin's resource `Ledger`.
  struct Totals {
    std::int64_t unclaimed_gold = 0;
    std::int64_t arrivals = 0;
    std::int64_t completed = 0;
    std::int64_t refused = 0;
  };

  /// Throws if the world has no name, or does not run the plugin.
  explicit TradersWorld(const Target& target);

  [[nodiscard]] const client::Client& client() const { return client_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::vector<Trader> traders() const;
  [[nodiscard]] Totals totals() const;
  void add_to(Census& census) const;

  /// Sends the traders off. Each then makes `returns` more journeys by itself.
  void send(const std::vector<std::string>& traders, const std::string& world,
            std::uint32_t returns) const;
  void set_resting(bool resting) const;
  /// Says what keeps this world from being connected to that one with nothing under way, or returns
  /// an empty string.
  [[nodiscard]] std::string why_unsettled(const std::string& world) const;

 private:
  [[nodiscard]] std::uint64_t count_timers(const std::string& type) const;

  client::Client client_;
  std::string name_;
};

}  // namespace orrery::load
