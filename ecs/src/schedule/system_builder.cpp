#include <algorithm>
#include <cmath>
#include <limits>

#include "schedule/system_registry.hpp"
#include "schema/errors.hpp"

namespace orrery {
namespace {

void declare(detail::Signature& signature, std::string_view name, bool writes) {
  const Type& type = signature.world->type(name);
  if (detail::is_resource(type)) return signature.use_anywhere(type, writes);
  detail::require_kind(type, detail::is_component(type), "a component or a resource");
  for (detail::Access& access : signature.accesses) {
    if (access.type != &type || access.scope != detail::Access::Scope::row) continue;
    access.writes = access.writes || writes;
    return signature.terms.selector.all_of.push_back({&type});
  }
  signature.use_row(type, writes);
}

}  // namespace

SystemBuilder::SystemBuilder(std::shared_ptr<detail::System> system) : system_(std::move(system)) {}
SystemBuilder::SystemBuilder(const SystemBuilder& other) = default;
SystemBuilder& SystemBuilder::operator=(const SystemBuilder& other) = default;
SystemBuilder::~SystemBuilder() = default;

detail::Signature& SystemBuilder::edit() {
  system_->system_registry.invalidate_schedule();
  return system_->signature;
}

SystemBuilder SystemBuilder::before(std::string_view name) {
  edit();
  system_->before.emplace_back(name);
  return *this;
}

SystemBuilder SystemBuilder::after(std::string_view name) {
  edit();
  system_->after.emplace_back(name);
  return *this;
}

SystemBuilder SystemBuilder::in_set(std::string_view set) {
  edit();
  detail::require_system_name(set, "a set");
  system_->sets.emplace_back(set);
  return *this;
}

SystemBuilder SystemBuilder::every_ticks(std::uint32_t ticks) {
  edit();
  if (ticks == 0) throw detail::invalid_argument(label_of(*system_) + " cannot run every 0 ticks");
  system_->every_ticks = ticks;
  return *this;
}

SystemBuilder SystemBuilder::every(std::chrono::duration<double> period) {
  const double ticks = std::round(period.count() * system_->system_registry.tick_rate());
  const bool fits = period.count() > 0 && ticks <= std::numeric_limits<std::uint32_t>::max();
  if (!fits) {
    throw detail::invalid_argument("the period of " + label_of(*system_) +
                                   " must be above 0, and at most 4294967295 ticks");
  }
  return every_ticks(static_cast<std::uint32_t>(std::max(ticks, 1.0)));
}

SystemBuilder SystemBuilder::reads(std::string_view type) {
  declare(edit(), type, false);
  return *this;
}

SystemBuilder SystemBuilder::writes(std::string_view type) {
  declare(edit(), type, true);
  return *this;
}

SystemBuilder SystemBuilder::set_body(const detail::CallableInfo& info, void* function,
                                      bool iterates_rows) {
  if (system_->body) {
    throw detail::invalid_argument(label_of(*system_) +
                                   " has a callable already; give it one of each, " +
                                   "each_chunk and run");
  }
  system_->body = std::make_unique<detail::SystemBody>(info, function, edit());
  system_->iterates_rows = iterates_rows;
  return *this;
}

}  // namespace orrery
