#include "node/game_metric_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "state/game_metric_names.hpp"

namespace orrery::server {

void GameMetricSampler::bind(const App& app) {
  auto bound = std::make_shared<GameInstruments>();
  for (const host::GameMetric& metric : host::game_metrics(app)) {
    GameInstrument& instrument = bound->emplace_back();
    instrument.name = exported_name(metric);
    instrument.help = metric.help;
    instrument.kind = metric.is_counter ? MetricKind::counter : MetricKind::gauge;
    const auto earlier = std::ranges::find(*instruments_, instrument.name, &GameInstrument::name);
    if (earlier != instruments_->end() && earlier->kind == instrument.kind) {
      instrument.value = earlier->value.load();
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
