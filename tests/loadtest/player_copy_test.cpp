#include "load/player_copy.hpp"

#include "../catch.hpp"

namespace orrery::load {
namespace {

/// Packs bits that are written in the order of reading. Spaces are ignored.
std::string frame_of(std::string bits) {
  std::erase(bits, ' ');
  std::string bytes((bits.size() + 7) / 8, '\0');
  for (std::size_t i = 0; i < bits.size(); ++i) {
    bytes[i / 8] = static_cast<char>(bytes[i / 8] | ((bits[i] - '0') << (i % 8)));
  }
  return bytes;
}

EntityPosition entity_at(std::uint64_t index, float x_in_steps) {
  return {(std::uint64_t{1} << 32) | index, {std::bit_cast<std::uint32_t>(x_in_steps / 64), 0, 0}};
}

TEST_CASE("a player's copy counts each way in which it can differ from the world") {
  // Each frame is a tick later, and keeps `since`, `applied` and the controlled entity.
  const std::string start = "01 1 1 0 ";
  PlayerCopy copy;
  // The entity 6 enters slot 1, at an x of 3 steps.
  CHECK(copy.apply(frame_of(start + "1  1 0010 000101 01  11 1 1 000101 0 0  0 1")) == 1);
  // Its step becomes 1, and stays 1.
  CHECK(copy.apply(frame_of(start + "1  1 0010  0 1 1 0010 0 0  0 1")) == 1);
  CHECK(copy.apply(frame_of(start + "1  1 0010  0 1 1 1 0 0  0 1")) == 1);
  // An entity that is listed but does not move is no update.
  CHECK(copy.apply(frame_of(start + "1  1 0010  0 0  0 1")) == 0);

  CHECK(copy.mismatches(std::array{entity_at(6, 5.5F)}) == 0);
  CHECK(copy.mismatches(std::array{entity_at(6, 5.6F)}) == 1);
  CHECK(copy.mismatches(std::array{entity_at(6, 5), entity_at(7, 0)}) == 1);
  CHECK(copy.mismatches({}) == 1);

  CHECK(copy.apply(frame_of(start + "01 01  0 1")) == 0);
  CHECK(copy.mismatches({}) == 0);
  CHECK_THROWS(copy.apply(frame_of(start + "1  0 1  1")));
  CHECK_THROWS(copy.apply(frame_of(start + "1  1 0010")));
}

}  // namespace
}  // namespace orrery::load
