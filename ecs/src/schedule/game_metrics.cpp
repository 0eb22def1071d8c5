#include "schedule/app_state.hpp"
#include "schema/validation.hpp"

namespace orrery {

void App::add_metric(const detail::MemberKey& member, std::string_view name, std::string_view help,
                     bool is_counter) {
  detail::require_identifier(name, "a metric's name");
  const std::string& plugin = state_->core.registry.plugin;
  if (state_->metric_names.contains({plugin, std::string(name)})) {
    throw Error(Error::Code::already_exists, "there is already a metric " + host::quote(name));
  }
  state_->metrics.push_back(
      {std::string(name), std::string(help), plugin, is_counter, state_->core.resolve(member)});
  state_->metric_names.emplace(plugin, name);
}

std::span<const host::GameMetric> host::game_metrics(const App& app) {
  return detail::AppState::of(app).metrics;
}

double host::value_of(const App& app, const GameMetric& metric) {
  const Type& type = *metric.field.type;
  const detail::FieldLayout& field = type.layout().fields()[metric.field.index];
  const void* const cell = field.address_in(detail::AppState::of(app).core.storage.resource(type));
  return detail::visit_type(field.type, [&]<class V>(detail::Tag<V>) -> double {
    if constexpr (std::is_arithmetic_v<V>) return static_cast<double>(detail::load<V>(cell));
    return 0;
  });
}

}  // namespace orrery
