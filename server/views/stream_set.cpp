#include "views/stream_set.hpp"

#include <fmt/core.h>

namespace orrery::server {

void StreamSet::open(CallPtr call, std::shared_ptr<StreamSource> source) {
  output_.post([this, call = std::move(call), source = std::move(source)] {
    const std::uint64_t id = next_id_++;
    streams_.emplace(id, Stream{call, source});
    call->when_ended([this, id] { output_.post([this, id] { streams_.erase(id); }); });
    pump(id);
  });
}

void StreamSet::wake() {
  if (wake_pending_.exchange(true)) return;
  output_.post([this] {
    wake_pending_ = false;
    pump_all();
  });
}

void StreamSet::on_second() {
  output_.post([this] {
    for (auto next = streams_.begin(); next != streams_.end();) {
      auto& [id, stream] = *next++;
      try {
        age(stream);
      } catch (const std::exception&) {
        end(id, current_status());
      }
    }
    pump_all();
  });
}

void StreamSet::age(Stream& stream) const {
  stream.source->on_second();
  if (stream.writing && stream.source->holds_copy() && ++stream.stalled_seconds > stall_seconds_) {
    throw StatusError(
        Code::resource_exhausted,
        fmt::format("the client read nothing for {} s (limits.stall_seconds)", stall_seconds_));
  }
}

void StreamSet::pump_all() {
  for (auto next = streams_.begin(); next != streams_.end();) pump((next++)->first);
}

void StreamSet::pump(std::uint64_t id) {
  const auto found = streams_.find(id);
  if (found == streams_.end() || found->second.writing) return;
  Stream& stream = found->second;
  if (stream.source->exhausted()) return end(id, {});

  std::optional<std::string> message;
  try {
    message = stream.source->next();
  } catch (const std::exception&) {
    return end(id, current_status());
  }
  if (!message) return;

  stream.writing = true;
  stream.stalled_seconds = 0;
  stream.call->write(std::move(*message), [this, id] {
    output_.post([this, id] {
      if (streams_.contains(id)) streams_.at(id).writing = false;
      pump(id);
    });
  });
}

void StreamSet::end(std::uint64_t id, Status status) {
  streams_.extract(id).mapped().call->finish(std::move(status));
}

}  // namespace orrery::server
