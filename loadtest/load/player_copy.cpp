#include "load/player_copy.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace orrery::load {

std::uint64_t PlayerCopy::apply(std::string_view frame) {
  FrameReader reader(frame);
  tick_ += reader.uint();
  // `since` and `applied` serve interpolation and prediction, which this client does not do.
  reader.uint();
  reader.uint();
  if (reader.bit()) controlled_ = reader.entity();

  for (std::uint64_t left = reader.uint(); left > 0; --left) slot_at(reader.uint()) = {};

  std::uint64_t updates = 0;
  for (std::uint64_t next = 0; reader.bit(); ++next) {
    next += reader.sint();
    Slot& slot = slot_at(next);
    if (slot.entity == 0) slot.entity = reader.entity();
    if (slot.read_changes(reader)) ++updates;
  }
  complete_ = reader.bit();
  if (!reader.at_padding()) throw std::runtime_error("the server sent a frame of the wrong length");
  return updates;
}

std::size_t PlayerCopy::size() const {
  return slots_.size() - std::ranges::count(slots_, std::uint64_t{0}, &Slot::entity);
}

std::uint64_t PlayerCopy::mismatches(std::span<const EntityPosition> expected) const {
  std::uint64_t wrong = 0;
  std::uint64_t surplus = size();
  for (const auto& [entity, position] : expected) {
    const auto found = std::ranges::find(slots_, entity, &Slot::entity);
    if (found != slots_.end()) --surplus;
    if (found == slots_.end() || !found->is_at(position)) ++wrong;
  }
  return wrong + surplus;
}

PlayerCopy::Slot& PlayerCopy::slot_at(std::uint64_t number) {
  constexpr std::uint64_t most_slots = 1'000'000;
  // Slot 0 is for resources, and this schema has none.
  if (number == 0 || number > most_slots) {
    throw std::runtime_error("the server sent a frame with the slot " + std::to_string(number));
  }
  if (number > slots_.size()) slots_.resize(number);
  return slots_[number - 1];
}

bool PlayerCopy::Slot::read_changes(FrameReader& reader) {
  const bool had_position = has_position;
  if (reader.bit()) has_position = reader.bit();
  if (!has_position) return false;
  if (!had_position) count = step = {};

  std::uint64_t moved = 0;
  if (reader.bit()) {
    for (std::size_t axis = 0; axis < count.size(); ++axis) {
      if (!reader.bit()) continue;
      step[axis] += reader.sint();
      count[axis] += step[axis];
      moved |= step[axis];
    }
  }
  if (!had_position) step = {};
  return moved != 0 || !had_position;
}

bool PlayerCopy::Slot::is_at(const Position& position) const {
  for (std::size_t axis = 0; axis < count.size(); ++axis) {
    const double value = static_cast<double>(static_cast<std::int64_t>(count[axis])) * precision;
    if (std::abs(value - std::bit_cast<float>(position[axis])) > precision / 2) return false;
  }
  return has_position;
}

}  // namespace orrery::load
