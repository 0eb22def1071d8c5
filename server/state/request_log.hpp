#pragma once

#include <array>
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "state/write.hpp"

namespace orrery::server {

/// The completed writes that had a request id, oldest first. They are packed into blocks of bytes
/// that are only ever appended to, so a snapshot shares the blocks and copies no entry.
class RequestLog {
 public:
  /// A digest of a request id, which stands for the id.
  using Key = std::array<std::uint64_t, 2>;

  /// The fixed part of an entry, as snapshots store it. The spawned ids and the verdicts follow it.
  struct Header {
    Key key;
    std::uint64_t fingerprint;
    /// When the write completed, by the clock of `RequestIds`.
    std::chrono::milliseconds time;
    Stamp stamp;
    std::uint32_t despawned;
    std::uint32_t spawned;
    std::uint64_t verdict_bytes;

    [[nodiscard]] std::uint64_t response_bytes() const {
      return spawned * sizeof(Entity) + verdict_bytes;
    }
  };

  /// Stays valid until its entry is removed.
  struct Position {
    std::uint32_t block;
    std::uint32_t offset;

    friend bool operator==(const Position&, const Position&) = default;
  };

  /// Whole entries, and the memory that they are in.
  struct Block {
    std::string_view bytes;
    std::shared_ptr<const std::string> owner;
  };

  [[nodiscard]] static Key key_of(std::string_view id);
  /// Returns a block of these bytes, or nothing if they are not whole entries.
  [[nodiscard]] static std::optional<Block> parse(std::string bytes);

  /// Stores the outcome with `verdicts` in place of its own.
  Position append(const Key& key, std::uint64_t fingerprint, std::chrono::milliseconds time,
                  const Outcome& outcome, std::string_view verdicts);
  /// Appends a block, and calls `visit` for each of its entries.
  void append(const Block& block, const std::function<void(Position, const Header&)>& visit);
  /// The log must not be empty for these two.
  [[nodiscard]] Position front() const { return front_; }
  void pop_front();

  [[nodiscard]] Header header_at(Position position) const;
  [[nodiscard]] Outcome outcome_at(Position position) const;
  /// Any thread may read the result, while the log goes on changing.
  [[nodiscard]] std::vector<Block> share() const;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::uint64_t response_bytes() const { return response_bytes_; }

 private:
  void open_block(std::size_t capacity);
  [[nodiscard]] std::string_view bytes_from(Position position) const;

  std::deque<Block> blocks_;
  /// The last block, while it takes more entries. It never grows past its capacity.
  std::shared_ptr<std::string> open_;
  Position front_{};
  std::size_t size_ = 0;
  std::uint64_t response_bytes_ = 0;
};

}  // namespace orrery::server
