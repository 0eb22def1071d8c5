#include "node/game_metric_sampler.hpp"

#include <cmath>
#include <limits>
#include <map>

#include "state/game_metric_names.hpp"

namespace orrery::server {

void GameMetricSampler::bind(const App& app) {
  std::map<std::string_view, const GameInstrument*> by_name;
  for (const GameInstrument& instrument : *instruments_) by_name[instrument.name] = &instrument;
  auto bound = std::make_shared<GameInstruments>();
  for (const host::GameMetric& metric : host::game_metrics(app)) {
    GameInstrument& instrument = bound->emplace_back();
    instrument.name = exported_name(metric);
    instrument.help = metric.help;
    instrument.kind = metric.is_counter ? MetricKind::counter : MetricKind::gauge;
    const auto earlier = by_name.find(instrument.name);
    if (earlier != by_name.end() && earlier->second->kind == instrument.kind) {
      instrument.value = earlier->second->value.load();
    }
  }
  instruments_ = std::move(bound);
  latest_.assign(instruments_->size(), std::numeric_limits<double>::quiet_NaN());
  sample(app);
  metrics_.game = instruments_;
}

void GameMetricSampler::sample(const App& app) {
  const std::span<const host::GameMetric> metrics = host::game_metrics(app);
  for (std::size_t i = 0; i < latest_.size(); ++i) {
    const double value = host::value_of(app, metrics[i]);
    std::atomic<double>& exported = (*instruments_)[i].value;
    if (!metrics[i].is_counter) {
      exported = value;
    } else if (std::isfinite(value)) {
      if (value > latest_[i]) exported += value - latest_[i];
      latest_[i] = value;
    }
  }
}

}  // namespace orrery::server
