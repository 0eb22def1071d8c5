#pragma once

// The million scenario's arithmetic. It shares no code with the plugin, so that each checks the
// other.

#include <algorithm>
#include <bit>
#include <cstdint>

namespace orrery::bench::scenario {

inline constexpr float dt = static_cast<float>(1.0 / 60);

/// Identifies consecutive entities of one archetype that one worker runs.
struct EntityRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  bool has_health = false;
  bool has_sprite = false;

  [[nodiscard]] bool has_ai() const { return has_health && has_sprite; }
};

/// Holds the initial values of the fields that do not start at their defaults.
struct InitialValues {
  float x, y, z;
  float speed_x, speed_z;
  float mass;
  float health;
  std::uint32_t frame;
};

inline InitialValues initial_values(std::uint32_t number) {
  const auto draw = [number](std::uint64_t channel) {
    std::uint64_t bits = (8 * std::uint64_t{number} + channel + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return static_cast<float>((bits ^ bits >> 31) >> 40) * 0x1p-24F;
  };
  return {draw(0) * 4096,   draw(1) * 4096, draw(2) * 4096,    draw(3) * 16 - 8,
          draw(4) * 16 - 8, 1 + draw(5),    25 + 75 * draw(6), number % 60};
}

/// Holds one tick's counts. They have 32 bits, which vectorise better than 64.
struct Counts {
  std::uint32_t near_camera = 0;
  std::uint32_t healthy = 0;
  std::uint32_t visible = 0;
  /// No entity dies within days of ticks, so the yardsticks count the dead but never despawn them.
  std::uint32_t dead = 0;
};

inline std::uint32_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }

inline std::uint32_t next_state(std::uint32_t state, float health) {
  return health <= 50 ? (state + 1) & 7 : state;
}

inline bool near_camera(float x, float y, float z) {
  const float dx = x - 2048;
  const float dy = y - 2048;
  const float dz = z - 2048;
  return dx * dx + dy * dy + dz * dz < 1048576;
}

inline float fall(float speed, float mass) { return std::max(speed - 9.81F * mass * dt, -50.0F); }

inline float advance(float position, float speed) {
  const float next = position + speed * dt;
  return next < 0 ? next + 4096 : next >= 4096 ? next - 4096 : next;
}

inline float decay(float health) { return health - 0.001F * dt; }
inline std::uint32_t next_frame(std::uint32_t frame) { return (frame + 1) % 60; }
inline bool visible(float x, std::uint32_t frame) { return (0 < x) & (x < 1000) & (frame != 0); }

}  // namespace orrery::bench::scenario
