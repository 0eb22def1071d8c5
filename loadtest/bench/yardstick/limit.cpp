#include <array>
#include <vector>

#include "bench/yardstick/huge_pages.hpp"
#include "bench/yardstick/yardstick.hpp"

namespace orrery::bench {
namespace limit {
namespace {

using scenario::bits;

// Not a power of two, which would put a row's fields in the same cache set.
constexpr std::uint32_t block_rows = 8000;

template <class T>
using Field = std::array<T, block_rows>;

/// Fields that no system touches are left out, and those that the archetype lacks are not touched.
struct Block {
  Field<float> x, y, z;
  Field<float> speed_x, speed_y, speed_z;
  Field<float> mass;
  Field<float> health;
  Field<std::uint32_t> frame, anim_id;
  Field<std::uint32_t> state, target;
  alignas(64) scenario::Group group;
};

template <class Row>
void each(std::size_t rows, Row row) {
  for (std::size_t i = 0; i < rows; ++i) row(i);
}

template <class Row>
std::uint32_t count(std::size_t rows, Row row) {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < rows; ++i) sum += row(i) ? 1 : 0;
  return sum;
}

void run_systems(Block& b, scenario::Counts& counts) {
  const std::size_t all = b.group.count;
  const std::size_t living = b.group.has_health ? all : 0;
  const std::size_t drawn = b.group.has_sprite ? all : 0;

  each(b.group.has_ai() ? all : 0, [&](auto i) {
    b.state[i] = scenario::next_state(b.state[i], b.health[i]);
    b.target[i] = bits(b.x[i]) & 0xFFFF;
  });
  counts.near_camera +=
      count(all, [&](auto i) { return scenario::near_camera(b.x[i], b.y[i], b.z[i]); });
  each(all, [&](auto i) { b.speed_y[i] = scenario::fall(b.speed_y[i], b.mass[i]); });
  each(all, [&](auto i) {
    b.x[i] = scenario::advance(b.x[i], b.speed_x[i]);
    b.y[i] = scenario::advance(b.y[i], b.speed_y[i]);
    b.z[i] = scenario::advance(b.z[i], b.speed_z[i]);
  });
  each(living, [&](auto i) { b.health[i] = scenario::decay(b.health[i]); });
  counts.healthy += count(living, [&](auto i) { return b.health[i] > 50; });
  each(drawn, [&](auto i) { b.frame[i] = scenario::next_frame(b.frame[i]); });
  counts.dead += count(living, [&](auto i) { return b.health[i] <= 0; });
  each(drawn, [&](auto i) { b.anim_id[i] = bits(b.x[i]) ^ bits(b.z[i]); });
  counts.visible += count(drawn, [&](auto i) { return scenario::visible(b.x[i], b.frame[i]); });
}

void populate(Block& block, const scenario::Group& group) {
  block.group = group;
  for (std::uint32_t i = 0; i < group.count; ++i) {
    const scenario::Start start = scenario::start_of(group.first + i);
    block.x[i] = start.x;
    block.y[i] = start.y;
    block.z[i] = start.z;
    block.speed_x[i] = start.speed_x;
    block.speed_z[i] = start.speed_z;
    block.mass[i] = start.mass;
    block.health[i] = start.health;
    block.frame[i] = start.frame;
  }
}

class Blocks final : public Share {
 public:
  explicit Blocks(std::span<const scenario::Group> pieces)
      : memory_(pieces.size() * sizeof(Block)), blocks_(memory_.take<Block>(pieces.size())) {
    for (std::size_t i = 0; i < pieces.size(); ++i) populate(blocks_[i], pieces[i]);
  }

  scenario::Counts tick() override {
    scenario::Counts counts;
    for (Block& block : blocks_) run_systems(block, counts);
    return counts;
  }

 private:
  HugePages memory_;
  std::span<Block> blocks_;
};

}  // namespace
}  // namespace limit

std::unique_ptr<Share> limit_layout(std::span<const scenario::Group> groups) {
  std::vector<scenario::Group> pieces;
  for (const scenario::Group& group : groups) {
    for (std::uint32_t done = 0; done < group.count; done += limit::block_rows) {
      pieces.push_back({group.first + done, std::min(limit::block_rows, group.count - done),
                        group.has_health, group.has_sprite});
    }
  }
  return std::make_unique<limit::Blocks>(pieces);
}

}  // namespace orrery::bench
