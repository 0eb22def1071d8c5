#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace orrery::server {

struct Commit;
struct MessageBatch;

/// What a node and its control plane need of the part that exchanges messages with other worlds.
/// Only the tick thread may use it.
class MessageHost {
 public:
  /// As OtherWorld in worlds.proto.
  struct WorldInfo {
    std::string name;
    std::string address{};
    bool sending = false;
    bool receiving = false;
    std::uint64_t waiting = 0;
    std::uint64_t waiting_bytes = 0;
    double oldest_seconds = 0;
    bool mismatched = false;
    std::string error{};
  };
  /// What an operator can decide. See ResolveWorldRequest.
  enum class Decision : std::uint8_t { claim, forget, abandon };
  struct Resolution {
    std::shared_ptr<const MessageBatch> batch;
    /// How many waiting messages it concerns.
    std::uint64_t messages = 0;
  };

  virtual ~MessageHost() = default;

  /// These are called as those of PlayerHost are.
  virtual void on_lead() = 0;
  virtual void on_step_down() = 0;
  /// Returns what other worlds have sent since the last tick, or null.
  [[nodiscard]] virtual std::shared_ptr<const MessageBatch> take_batch() = 0;
  virtual void on_commit(const Commit& commit) = 0;
  virtual void on_second() = 0;

  [[nodiscard]] virtual std::vector<WorldInfo> worlds() const = 0;
  /// Where players reach that world, or an empty string if that is not known.
  [[nodiscard]] virtual std::string players_url_of(const std::string& world) const = 0;
  /// The node must apply the result at once. Throws FAILED_PRECONDITION if there is nothing to
  /// decide. A claim names no world.
  [[nodiscard]] virtual Resolution resolve(Decision decision, const std::string& world) = 0;
};

}  // namespace orrery::server
