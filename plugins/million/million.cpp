// This is the reference workload: a million entities in four archetypes, under ten systems in six
// phases. Its arithmetic is exact as written, so other programs can check it bit for bit. No system
// is ordered explicitly: data flow alone puts gravity before motion, and damage before the score.

#include <algorithm>
#include <bit>
#include <cmath>

#include <orrery/orrery.hpp>

#include "types.hpp"

namespace million {
namespace {

using orrery::Count;
using orrery::Phase;
using orrery::Tick;
using orrery::Vec3;

constexpr float world_size = 4096;
constexpr float top_speed = 8;

/// Returns a fixed pseudo-random number in [0, 1) for entity k and one of 8 channels, from
/// SplitMix64's finaliser.
float draw(std::uint64_t k, std::uint64_t channel) {
  std::uint64_t bits = (8 * k + channel + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return static_cast<float>((bits ^ bits >> 31) >> 40) * 0x1p-24F;
}

Body body_of(std::uint64_t k) {
  return {Transform{.position = Vec3{draw(k, 0), draw(k, 1), draw(k, 2)} * world_size},
          Velocity{.linear = {draw(k, 3) * 16 - 8, 0, draw(k, 4) * 16 - 8}}, Mass{1 + draw(k, 5)}};
}

Health health_of(std::uint64_t k) { return {.current = 25 + 75 * draw(k, 6)}; }
Sprite sprite_of(std::uint64_t k) { return {.frame = static_cast<std::uint32_t>(k % 60)}; }

void populate(orrery::World& world, std::uint64_t entities) {
  std::uint64_t spawned = 0;
  const auto spawn_up_to = [&](std::uint64_t percent, auto make) {
    const std::uint64_t end = entities * percent / 100;
    world.spawn_many(end - spawned, [&](std::size_t i) { return make(spawned + i); });
    spawned = end;
  };
  spawn_up_to(70, body_of);
  spawn_up_to(90, [](std::uint64_t k) { return Character{body_of(k), health_of(k)}; });
  spawn_up_to(96, [](std::uint64_t k) { return Prop{body_of(k), sprite_of(k)}; });
  spawn_up_to(100, [](std::uint64_t k) { return Npc{body_of(k), health_of(k), sprite_of(k)}; });
}

std::uint32_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }

float wrap(float p) { return p < 0 ? p + world_size : p >= world_size ? p - world_size : p; }

void apply_steering(orrery::Events<Steer> inputs, orrery::Lookup<Velocity> velocities) {
  for (const auto& steer : inputs) {
    if (!velocities.has(steer->entity)) {
      steer.cancel("the entity is dead or has no Velocity");
    } else if (std::abs(steer->x) <= top_speed && std::abs(steer->z) <= top_speed) {
      velocities.modify(steer->entity, [&](Velocity& velocity) {
        velocity.linear.x = steer->x;
        velocity.linear.z = steer->z;
      });
    } else {
      steer.cancel("x and z must be within the range [-8, 8]");
    }
  }
}

void ai_decide(const Transform& transform, const Health& health, AI& ai) {
  if (health.current <= 50) ai.state = (ai.state + 1) & 7;
  ai.target = bits(transform.position.x) & 0xFFFF;
}

void update_camera(const Transform& transform, Count<&Totals::near_camera> near_camera) {
  near_camera.add(distance_squared(transform.position, Vec3{2048, 2048, 2048}) < 1024 * 1024);
}

void apply_gravity(const Tick& tick, Velocity& velocity, const Mass& mass) {
  velocity.linear.y = std::max(velocity.linear.y - 9.81F * mass.value * tick.dt, -50.0F);
}

void integrate_motion(const Tick& tick, Transform& transform, const Velocity& velocity) {
  const Vec3 next = transform.position + velocity.linear * tick.dt;
  transform.position = {wrap(next.x), wrap(next.y), wrap(next.z)};
}

void damage_resolution(const Tick& tick, Health& health) { health.current -= 0.001F * tick.dt; }

void score_tracker(const Health& health, Count<&Totals::healthy> healthy) {
  healthy.add(health.current > 50);
}

void sprite_animator(Sprite& sprite) { sprite.frame = (sprite.frame + 1) % 60; }

void cleanup_dead(orrery::Row row, const Health& health) {
  if (health.current <= 0) row.despawn();
}

void interpolate_transform(const Transform& transform, Sprite& sprite) {
  sprite.anim_id = bits(transform.position.x) ^ bits(transform.position.z);
}

void frustum_cull(const Transform& transform, const Sprite& sprite,
                  Count<&Totals::visible> visible) {
  visible.add(0 < transform.position.x && transform.position.x < 1000 && sprite.frame != 0);
}

void build(orrery::App& app) {
  const auto entities = app.setting<std::uint32_t>("entities", 1'000'000);
  app.define<Body, Character, Prop, Npc>();

  app.system("populate", Phase::startup).run([entities](orrery::World& world) {
    populate(world, entities);
  });
  app.system("apply_steering", Phase::pre_update).run<apply_steering>();
  app.system("ai_decide", Phase::pre_update).each<ai_decide>();
  app.system("update_camera", Phase::pre_update).each<update_camera>();
  app.system("apply_gravity", Phase::fixed_update).each<apply_gravity>();
  app.system("integrate_motion", Phase::fixed_update).each<integrate_motion>();
  app.system("damage_resolution", Phase::update).each<damage_resolution>();
  app.system("score_tracker", Phase::update).each<score_tracker>();
  app.system("sprite_animator", Phase::update).each<sprite_animator>();
  app.system("cleanup_dead", Phase::post_update).each<cleanup_dead>();
  app.system("interpolate_transform", Phase::late_update).each<interpolate_transform>();
  app.system("frustum_cull", Phase::pre_render).each<frustum_cull>();
}

}  // namespace
}  // namespace million

ORRERY_PLUGIN("million", million::build, "1");
