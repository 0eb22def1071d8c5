#include "simulation/recorder.hpp"

#include <orrery/world.hpp>

namespace orrery::server {

void Recorder::add(const Interest& interest) {
  for (const Topic& topic : interest.topics) {
    Demand& demand = demands_[topic];
    demand.streams_with_values += interest.wants_values(topic) ? 1 : 0;
    if (demand.streams++ > 0) continue;
    demand.subscription = world_.observe("orreryd.observe", {topic.on, topic.type},
                                         [this, &demand](const Notification& notification) {
                                           record(notification, demand.streams_with_values > 0);
                                         });
  }
}

void Recorder::remove(const Interest& interest) {
  for (const Topic& topic : interest.topics) {
    Demand& demand = demands_.at(topic);
    demand.streams_with_values -= interest.wants_values(topic) ? 1 : 0;
    if (--demand.streams > 0) continue;
    world_.unsubscribe(demand.subscription);
    demands_.erase(topic);
  }
}

void Recorder::record(const Notification& notification, bool values) {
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
