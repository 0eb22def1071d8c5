#include "state/change_recorder.hpp"

#include <fmt/core.h>

#include <orrery/world.hpp>

namespace orrery::server {

ChangeRecorder::ChangeRecorder(const ChangeRecorder& earlier, World& world)
    : ChangeRecorder(world, earlier.present_, earlier.linger_, earlier.clock_) {
  topics_ = earlier.topics_;
  for (auto& [topic, state] : topics_) {
    if (!std::exchange(state.subscription, {})) continue;
    const Type* const type = topic.type == nullptr ? nullptr : world.find_type(topic.type->name());
    const bool survives = topic.type == nullptr ||
                          (type != nullptr && type->kind() != Kind::resource &&
                           (type->kind() >= Kind::event) == (topic.on == Trigger::On::event));
    survives ? subscribe({topic.on, type}, state) : lost_.push_back(topic);
  }
}

void ChangeRecorder::add(const ObserveFilter& filter) {
  for (const Topic& topic : filter.topics) {
    TopicState& state = topics_[topic];
    if (!state.subscription) {
      state.rows.since = present_.revision;
      subscribe(topic, state);
    }
    ++state.rows.streams;
    if (!filter.wants_values(topic)) continue;
    if (!state.values) state.values = Usage{present_.revision};
    ++state.values->streams;
  }
}

void ChangeRecorder::subscribe(const Topic& topic, TopicState& state) {
  state.subscription = world_.observe("orreryd.observe", {topic.on, topic.type},
                                      [this, &state](const Notification& notification) {
                                        record(notification, state.values.has_value());
                                      });
}

void ChangeRecorder::remove(const ObserveFilter& filter) {
  const auto release = [now = clock_()](Usage& usage) {
    --usage.streams;
    usage.last_used = now;
  };
  for (const Topic& topic : filter.topics) {
    TopicState& state = topics_.at(topic);
    release(state.rows);
    if (filter.wants_values(topic)) release(*state.values);
  }
}

void ChangeRecorder::expire() {
  const auto expired = [cutoff = clock_() - linger_](const Usage& usage) {
    return usage.streams == 0 && usage.last_used < cutoff;
  };
  for (auto& [topic, state] : topics_) {
    if (state.values && expired(*state.values)) state.values.reset();
    if (expired(state.rows) && state.subscription) world_.unsubscribe(*state.subscription);
  }
  std::erase_if(topics_, [&](const auto& entry) { return expired(entry.second.rows); });
}

void ChangeRecorder::require_recorded(const ObserveFilter& filter, std::uint64_t revision) const {
  for (const Topic& topic : filter.topics) {
    const bool values = filter.wants_values(topic);
    std::optional<Usage> usage;
    if (const auto found = topics_.find(topic); found != topics_.end()) {
      usage = values ? found->second.values : found->second.rows;
    }
    if (revision >= (usage ? usage->since : present_.revision)) continue;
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
