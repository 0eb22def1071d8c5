#include "schedule/system_registry.hpp"

#include "schema/errors.hpp"
#include "schema/validation.hpp"

namespace orrery::detail {

void require_system_name(std::string_view name, const std::string& what) {
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
  if (!name.empty() && name.size() <= max_name_bytes &&
      name.find_first_not_of(allowed) == std::string_view::npos) {
    return;
  }
  throw invalid_argument(quote(name) + " cannot be the name of " + what +
                         ", which has 1 to 128 letters, digits, '_', '-' and '.'");
}

System* SystemRegistry::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

System& SystemRegistry::system(std::string_view name) const {
  if (System* const found = find(name)) return *found;
  throw invalid_argument("there is no system " + quote(name) +
                         suggest(name, systems_, &System::name));
}

std::uint64_t SystemRegistry::seed_of(const std::string& plugin) const {
  const auto found = seeds_.find(plugin);
  return found == seeds_.end() ? 0 : found->second;
}

std::shared_ptr<System> SystemRegistry::add(std::string_view name, Phase phase,
                                            const std::string& plugin) {
  invalidate_schedule();
  require_system_name(name, "a system");
  if (phase > Phase::pre_render)
    throw invalid_argument("system " + quote(name) + " has no known phase");
  if (const auto taken = by_name_.find(name); taken != by_name_.end()) {
    const std::string& owner = taken->second->plugin;
    throw Error(Error::Code::already_exists, "there is already a " + label_of(*taken->second) +
                                                 (owner.empty() ? "" : ", of the plugin " + owner));
  }
  auto added = std::make_shared<System>(*this, world_);
  added->name = name;
  added->plugin = plugin;
  added->phase = phase;
  added->number = systems_.size();
  added->load_order = load_order_;
  by_name_.emplace(name, added.get());
  return systems_.emplace_back(std::move(added));
}

void SystemRegistry::add(Order order) {
  invalidate_schedule();
  orders_.push_back(std::move(order));
}

void SystemRegistry::set_seed(const std::string& plugin, std::uint64_t seed) {
  invalidate_schedule();
  seeds_[plugin] = seed;
}

void SystemRegistry::roll_back_to(Savepoint savepoint) {
  for (; systems_.size() > savepoint.systems; systems_.pop_back())
    by_name_.erase(systems_.back()->name);
  orders_.resize(savepoint.orders);
  stale = true;
}

void SystemRegistry::invalidate_schedule() {
  if (running) throw failed_precondition("the schedule cannot change while its systems run");
  stale = true;
}

}  // namespace orrery::detail
