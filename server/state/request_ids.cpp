#include "state/request_ids.hpp"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <orrery/host/quote.hpp>
#include <utility>

#include "base/status.hpp"

namespace orrery::server {

/// Finds the latest entry for each key. It is in shards, so that no one write has to wait while a
/// table of millions grows.
class RequestIds::Index {
 public:
  [[nodiscard]] const RequestLog::Position* find(const RequestLog::Key& key) {
    const Shard& shard = shard_of(key);
    const auto found = shard.find(key);
    return found == shard.end() ? nullptr : &found->second;
  }

  void set(const RequestLog::Key& key, RequestLog::Position position) {
    shard_of(key)[key] = position;
  }

  // A replayed journal may reuse an id that its writer had forgotten earlier than this table does.
  void erase(const RequestLog::Key& key, RequestLog::Position position) {
    Shard& shard = shard_of(key);
    const auto found = shard.find(key);
    if (found == shard.end() || found->second != position) return;
    shard.erase(found);
    if (shard.size() < shard.capacity() / 8) shard.rehash(0);
  }

 private:
  struct KeyHash {
    std::size_t operator()(const RequestLog::Key& key) const { return key[0]; }
  };
  using Shard = absl::flat_hash_map<RequestLog::Key, RequestLog::Position, KeyHash>;

  Shard& shard_of(const RequestLog::Key& key) { return shards_[key[1] % shards_.size()]; }

  std::array<Shard, 1024> shards_;
};

RequestIds::RequestIds(const Limits& limits, Services services)
    : lifetime_(limits.request_id_seconds),
      max_bytes_(limits.request_id_bytes),
      services_(std::move(services)),
      origin_(services_.clock()),
      index_(std::make_unique<Index>()) {}

RequestIds::~RequestIds() = default;

std::optional<RequestIds::Original> RequestIds::find(const Write& write) const {
  if (write.request_id.empty()) return std::nullopt;
  const auto require_same = [&](std::uint64_t fingerprint) {
    if (fingerprint == write.fingerprint[0]) return;
    throw StatusError(Code::invalid_argument,
                      fmt::format("the request_id {} was used for a different request",
                                  host::quote(write.request_id)));
  };
  if (const auto open = open_.find(write.request_id); open != open_.end()) {
    require_same(open->second.fingerprint[0]);
    return Original{.write = open->second.write};
  }
  const RequestLog::Position* const position = index_->find(RequestLog::key_of(write.request_id));
  if (position == nullptr) return std::nullopt;
  require_same(log_.header_at(*position).fingerprint);
  return Original{std::make_shared<const Outcome>(log_.outcome_at(*position))};
}

void RequestIds::make_room() {
  while (bytes() + bytes_per_id > max_bytes_) {
    if (forget_oldest()) continue;
    throw StatusError(
        Code::resource_exhausted,
        fmt::format(
            "the request ids of the last {} s (limits.request_id_seconds) hold {} bytes, and "
            "the limit is {} (limits.request_id_bytes)",
            lifetime_.count(), bytes(), max_bytes_));
  }
}

void RequestIds::open(const std::string& id, const Fingerprint& fingerprint, WriteId write) {
  if (!id.empty()) open_[id] = {fingerprint, write};
}

void RequestIds::complete(const std::string& id, const Outcome& outcome) {
  const auto open = open_.find(id);
  if (open == open_.end()) return;
  const bool has_verdicts = (!outcome.verdicts.empty() || !outcome.layout.empty()) &&
                            services_.encode_verdicts != nullptr;
  const RequestLog::Key key = RequestLog::key_of(id);
  index_->set(key, log_.append(key, open->second.fingerprint[0], now(), outcome,
                               has_verdicts ? services_.encode_verdicts(outcome) : ""));
  open_.erase(open);
  // More than one, so that the table shrinks after a burst.
  expire(2);
}

void RequestIds::expire(std::size_t most) {
  const auto over = [this] {
    return log_.size() > spare_count || log_.response_bytes() > spare_response_bytes;
  };
  while (most > 0 && over() && forget_oldest()) --most;
}

bool RequestIds::forget_oldest() {
  if (log_.size() == 0) return false;
  const RequestLog::Header oldest = log_.header_at(log_.front());
  if (oldest.time >= now() - lifetime_) return false;
  index_->erase(oldest.key, log_.front());
  log_.pop_front();
  return true;
}

std::chrono::milliseconds RequestIds::now() const {
  return std::chrono::floor<std::chrono::milliseconds>(services_.clock() - origin_);
}

void RequestIds::advance_to(std::chrono::milliseconds time) {
  // No daemon has run for a century, and the bound keeps a malformed time from overflowing.
  constexpr std::chrono::years longest(100);
  if (time > now() && time < longest) origin_ = services_.clock() - time;
}

void RequestIds::restore(const Saved& saved) {
  open_.clear();
  log_ = {};
  index_ = std::make_unique<Index>();
  for (const RequestLog::Block& block : saved.blocks) {
    log_.append(block, [this](RequestLog::Position position, const RequestLog::Header& header) {
      index_->set(header.key, position);
    });
  }
  origin_ = services_.clock();
  advance_to(saved.time);
}

}  // namespace orrery::server
