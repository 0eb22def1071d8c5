#include "state/request_log.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

namespace orrery::server {
namespace {

using LogHeader = RequestLog::Header;
static_assert(sizeof(LogHeader) == 80 && sizeof(Entity) == 8, "Snapshots store these bytes.");

/// With its terminator, a string of this size fills a size class of the allocator.
constexpr std::size_t log_block_bytes = (std::size_t{256} << 10) - 1;

LogHeader first_header_of(std::string_view bytes) {
  LogHeader header{};
  std::memcpy(static_cast<void*>(&header), bytes.data(), sizeof(header));
  return header;
}

std::size_t entry_size(const LogHeader& header) { return sizeof(header) + header.response_bytes(); }

}  // namespace

RequestLog::Key RequestLog::key_of(std::string_view id) {
  const XXH128_hash_t digest = XXH3_128bits(id.data(), id.size());
  return {digest.low64, digest.high64};
}

std::optional<RequestLog::Block> RequestLog::parse(std::string bytes) {
  if (bytes.empty()) return std::nullopt;
  for (std::string_view rest = bytes; !rest.empty();) {
    if (rest.size() < sizeof(Header)) return std::nullopt;
    const Header header = first_header_of(rest);
    if (header.verdict_bytes > rest.size() || entry_size(header) > rest.size()) return std::nullopt;
    rest.remove_prefix(entry_size(header));
  }
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return Block{*owner, owner};
}

RequestLog::Position RequestLog::append(const Key& key, std::uint64_t fingerprint,
                                        std::chrono::milliseconds time, const Outcome& outcome,
                                        std::string_view verdicts) {
  const Header header{key,
                      fingerprint,
                      time,
                      outcome.stamp,
                      static_cast<std::uint32_t>(outcome.despawned),
                      static_cast<std::uint32_t>(outcome.spawned.size()),
                      verdicts.size()};
  if (!open_ || open_->size() + entry_size(header) > open_->capacity()) {
    open_block(std::max(entry_size(header), log_block_bytes));
  }
  const Position position{static_cast<std::uint32_t>(front_.block + blocks_.size() - 1),
                          static_cast<std::uint32_t>(open_->size())};
  open_->append(reinterpret_cast<const char*>(&header), sizeof(header));
  for (const Entity entity : outcome.spawned) {
    const std::uint64_t id = entity.id();
    open_->append(reinterpret_cast<const char*>(&id), sizeof(id));
  }
  open_->append(verdicts);
  blocks_.back().bytes = *open_;
  ++size_;
  response_bytes_ += header.response_bytes();
  return position;
}

void RequestLog::append(const Block& block,
                        const std::function<void(Position, const Header&)>& visit) {
  Position position{static_cast<std::uint32_t>(front_.block + blocks_.size()), 0};
  blocks_.push_back(block);
  open_.reset();
  while (position.offset < block.bytes.size()) {
    const Header header = header_at(position);
    ++size_;
    response_bytes_ += header.response_bytes();
    visit(position, header);
    position.offset += entry_size(header);
  }
}

void RequestLog::open_block(std::size_t capacity) {
  // A large entry may close a block early, and the room that it leaves is not counted anywhere.
  if (open_ && open_->capacity() - open_->size() > log_block_bytes / 16) {
    const auto tight = std::make_shared<const std::string>(*open_);
    blocks_.back() = {*tight, tight};
  }
  open_.reset();
  auto next = std::make_shared<std::string>();
  next->reserve(capacity);
  blocks_.push_back({{}, next});
  open_ = std::move(next);
}

void RequestLog::pop_front() {
  const Header header = header_at(front_);
  --size_;
  response_bytes_ -= header.response_bytes();
  front_.offset += entry_size(header);
  if (front_.offset < blocks_.front().bytes.size()) return;
  blocks_.pop_front();
  front_ = {front_.block + 1, 0};
  if (blocks_.empty()) open_.reset();
}

RequestLog::Header RequestLog::header_at(Position position) const {
  return first_header_of(bytes_from(position));
}

Outcome RequestLog::outcome_at(Position position) const {
  const Header header = header_at(position);
  std::string_view rest = bytes_from(position).substr(sizeof(header), header.response_bytes());
  Outcome outcome{.stamp = header.stamp, .despawned = header.despawned};
  outcome.spawned.reserve(header.spawned);
  for (std::uint64_t id = 0; outcome.spawned.size() < header.spawned;) {
    std::memcpy(&id, rest.data(), sizeof(id));
    rest.remove_prefix(sizeof(id));
    outcome.spawned.emplace_back(id);
  }
  outcome.encoded_verdicts = rest;
  return outcome;
}

// The open block is shared too, since later entries only go behind the bytes that are handed out.
std::vector<RequestLog::Block> RequestLog::share() const {
  std::vector<Block> shared(blocks_.begin(), blocks_.end());
  if (!shared.empty()) shared.front().bytes.remove_prefix(front_.offset);
  return shared;
}

std::string_view RequestLog::bytes_from(Position position) const {
  return blocks_[position.block - front_.block].bytes.substr(position.offset);
}

}  // namespace orrery::server
