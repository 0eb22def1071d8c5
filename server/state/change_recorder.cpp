#include "state/change_recorder.hpp"

#include <fmt/core.h>

#include <orrery/world.hpp>

namespace orrery::server {

ChangeRecorder::ChangeRecorder(const ChangeRecorder& earlier, World& world)
    : ChangeRecorder(world, earlier.present_, earlier.linger_, earlier.clock_) {
  demands_ = earlier.demands_;
  for (auto& [topic, demand] : demands_) {
    if (!std::exchange(demand.subscription, {})) continue;
    const Type* const type = topic.type == nullptr ? nullptr : world.find_type(topic.type->name());
    const bool survives = topic.type == nullptr ||
                          (type != nullptr && type->kind() != Kind::resource &&
                           (type->kind() >= Kind::event) == (topic.on == Trigger::On::event));
    survives ? subscribe({topic.on, type}, demand) : lost_.push_back(topic);
  }
}

void ChangeRecorder::add(const ObserveFilter& filter) {
  for (const Topic& topic : filter.topics) {
    Demand& demand = demands_[topic];
    if (!demand.subscription) {
      demand.rows.since = present_.revision;
      subscribe(topic, demand);
    }
    ++demand.rows.streams;
    if (!filter.wants_values(topic)) continue;
    if (!demand.values) demand.values = Need{present_.revision};
    ++demand.values->streams;
  }
}

void ChangeRecorder::subscribe(const Topic& topic, Demand& demand) {
  demand.subscription = world_.observe("orreryd.observe", {topic.on, topic.type},
                                       [this, &demand](const Notification& notification) {
                                         record(notification, demand.values.has_value());
                                       });
}

void ChangeRecorder::remove(const ObserveFilter& filter) {
  const auto release = [now = clock_()](Need& need) {
    --need.streams;
    need.last_wanted = now;
  };
  for (const Topic& topic : filter.topics) {
    Demand& demand = demands_.at(topic);
    release(demand.rows);
    if (filter.wants_values(topic)) release(*demand.values);
  }
}

void ChangeRecorder::expire() {
  const auto expired = [long_ago = clock_() - linger_](const Need& need) {
    return need.streams == 0 && need.last_wanted < long_ago;
  };
  for (auto& [topic, demand] : demands_) {
    if (demand.values && expired(*demand.values)) demand.values.reset();
    if (expired(demand.rows) && demand.subscription) world_.unsubscribe(*demand.subscription);
  }
  std::erase_if(demands_, [&](const auto& entry) { return expired(entry.second.rows); });
}

void ChangeRecorder::require_recorded(const ObserveFilter& filter, std::uint64_t revision) const {
  for (const Topic& topic : filter.topics) {
    const bool values = filter.wants_values(topic);
    std::optional<Need> need;
    if (const auto found = demands_.find(topic); found != demands_.end()) {
      need = values ? found->second.values : found->second.rows;
    }
    if (revision >= (need ? need->since : present_.revision)) continue;
    constexpr std::array names{"on_spawned", "on_add", "on_remove", "on_despawned", "on_event"};
    throw history_gone(fmt::format("nobody observed {}{}{} for some of the time since revision {}",
                                   names.at(static_cast<std::size_t>(topic.on) - 1),
                                   topic.type == nullptr ? "" : " " + topic.type->name(),
                                   values ? " with values" : "", revision));
  }
}

void ChangeRecorder::record(const Notification& notification, bool values) {
  ChangeRun run{{notification.on, notification.type}, notification.cause};
  run.rows.count = notification.rows();
  run.rows.entities.assign(notification.entities.begin(), notification.entities.end());
  run.rows.targets.assign(notification.targets.begin(), notification.targets.end());
  for (std::size_t i = 0; values && i < notification.type->fields().size(); ++i) {
    run.rows.fields.push_back({notification.type, i});
    run.rows.columns.push_back(notification.column(i));
  }

  if (!changes_.empty() && changes_.back().topic == run.topic &&
      changes_.back().cause == run.cause) {
    changes_.back().rows.append(run.rows);
  } else {
    changes_.push_back(std::move(run));
  }
}

}  // namespace orrery::server
