#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "schedule/system.hpp"

namespace orrery::detail {

/// Throws unless the name is valid for a system or a set. `what` is "a system" or "a set", for the
/// message.
void require_system_name(std::string_view name, const std::string& what);

/// The systems and explicit orders that an app has been given, from which its schedule is built.
class SystemRegistry {
 public:
  /// An order from App::order, between two systems or sets.
  struct Order {
    std::string first;
    std::string then;
    /// Whether the order is ignored if either name is unknown.
    bool optional = false;
  };
  /// Sets `running` while game code runs, so that the game code cannot change the registry.
  class RunningScope {
   public:
    explicit RunningScope(SystemRegistry& system_registry) : system_registry_(system_registry) {
      system_registry_.running = true;
    }
    RunningScope(const RunningScope&) = delete;
    RunningScope& operator=(const RunningScope&) = delete;
    ~RunningScope() { system_registry_.running = false; }

   private:
    SystemRegistry& system_registry_;
  };
  /// The numbers of systems and orders at some moment, for `roll_back_to`.
  struct Savepoint {
    std::size_t systems;
    std::size_t orders;
  };

  SystemRegistry(World& world, double tick_rate) : world_(world), tick_rate_(tick_rate) {}

  [[nodiscard]] double tick_rate() const { return tick_rate_; }
  [[nodiscard]] std::span<const std::shared_ptr<System>> systems() const { return systems_; }
  [[nodiscard]] std::span<const Order> orders() const { return orders_; }
  [[nodiscard]] System* find(std::string_view name) const;
  /// Throws for an unknown name, and suggests a near match.
  [[nodiscard]] System& system(std::string_view name) const;
  [[nodiscard]] std::uint64_t seed_of(const std::string& plugin) const;

  std::shared_ptr<System> add(std::string_view name, Phase phase, const std::string& plugin);
  void add(Order order);
  void set_seed(const std::string& plugin, std::uint64_t seed);
  /// Makes the start-up systems that are added from now on run after earlier ones that they
  /// conflict with.
  void advance_load_order() { ++load_order_; }

  [[nodiscard]] Savepoint savepoint() const { return {systems_.size(), orders_.size()}; }
  void roll_back_to(Savepoint savepoint);

  /// Marks the schedule for rebuilding, ahead of a change. Throws while systems run.
  void invalidate_schedule();

  /// Whether the registry has changed since the schedule was built.
  bool stale = true;
  bool running = false;

 private:
  World& world_;
  double tick_rate_;
  std::vector<std::shared_ptr<System>> systems_;
  std::map<std::string, System*, std::less<>> by_name_;
  std::vector<Order> orders_;
  std::map<std::string, std::uint64_t> seeds_;
  std::size_t load_order_ = 0;
};

}  // namespace orrery::detail
