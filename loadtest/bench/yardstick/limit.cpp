#include <array>
#include <vector>

#include "bench/yardstick/huge_page_arena.hpp"
#include "bench/yardstick/yardstick.hpp"

namespace orrery::bench {
namespace limit {
namespace {

using scenario::bits;

// A power of two would put all of a row's fields in the same cache set.
constexpr std::uint32_t block_rows = 8000;

template <class T>
using Field = std::array<T, block_rows>;

/// Holds an array for each field that some system uses. The arrays of components that the block's
/// archetype lacks are never touched.
struct Block {
  Field<float> x, y, z;
  Field<float> speed_x, speed_y, speed_z;
  Field<float> mass;
  Field<float> health;
  Field<std::uint32_t> frame, anim_id;
  Field<std::uint32_t> state, target;
  alignas(64) scenario::EntityRange range;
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
  const std::size_t all = b.range.count;
  const std::size_t living = b.range.has_health ? all : 0;
  const std::size_t drawn = b.range.has_sprite ? all : 0;

  each(b.range.has_ai() ? all : 0, [&](auto i) {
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

void populate(Block& block, const scenario::EntityRange& range) {
  block.range = range;
  for (std::uint32_t i = 0; i < range.count; ++i) {
    const scenario::InitialValues start = scenario::initial_values(range.first + i);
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

/// Stores one worker's entities in blocks, and runs all systems on a block before the next.
class Blocks final : public Partition {
 public:
  explicit Blocks(std::span<const scenario::EntityRange> block_ranges)
      : memory_(block_ranges.size() * sizeof(Block)),
        blocks_(memory_.allocate<Block>(block_ranges.size())) {
    for (std::size_t i = 0; i < block_ranges.size(); ++i) populate(blocks_[i], block_ranges[i]);
  }

  scenario::Counts tick() override {
    scenario::Counts counts;
    for (Block& block : blocks_) run_systems(block, counts);
    return counts;
  }

 private:
  HugePageArena memory_;
  std::span<Block> blocks_;
};

}  // namespace
}  // namespace limit

std::unique_ptr<Partition> limit_layout(std::span<const scenario::EntityRange> ranges) {
  std::vector<scenario::EntityRange> block_ranges;
  for (const scenario::EntityRange& range : ranges) {
    for (std::uint32_t done = 0; done < range.count; done += limit::block_rows) {
      block_ranges.push_back({range.first + done, std::min(limit::block_rows, range.count - done),
                              range.has_health, range.has_sprite});
    }
  }
  return std::make_unique<limit::Blocks>(block_ranges);
}

}  // namespace orrery::bench
