#pragma once

#include <cstdint>

#include <orrery/entity.hpp>
#include <orrery/math.hpp>
#include <orrery/reflect.hpp>

namespace million {

struct Transform {
  orrery::Vec3 position;
  orrery::Quat rotation;
  orrery::Vec3 scale{1, 1, 1};
};
ORRERY_COMPONENT(Transform, position, rotation, scale);

struct Velocity {
  orrery::Vec3 linear;
  orrery::Vec3 angular;
};
ORRERY_COMPONENT(Velocity, linear, angular);

struct Mass {
  float value = 1;
};
ORRERY_COMPONENT(Mass, value);

struct Health {
  float current = 100;
  float max = 100;
};
ORRERY_COMPONENT(Health, current, max);

struct Sprite {
  std::uint32_t frame = 0;
  std::uint32_t anim_id = 0;
};
ORRERY_COMPONENT(Sprite, frame, anim_id);

struct AI {
  std::uint32_t state = 0;
  std::uint32_t target = 0;
};
ORRERY_COMPONENT(AI, state, target);

/// Holds counts that start from zero in each tick.
struct Totals {
  std::uint64_t near_camera = 0;
  std::uint64_t healthy = 0;
  std::uint64_t visible = 0;
};
ORRERY_RESOURCE(Totals, near_camera, healthy, visible);

/// Sets an entity's horizontal velocity.
struct Steer {
  orrery::Entity entity;
  float x = 0;
  float z = 0;
};
ORRERY_INPUT(Steer, entity, x, z);

struct Body {
  Transform transform;
  Velocity velocity;
  Mass mass;
};
ORRERY_BUNDLE(Body, transform, velocity, mass);

struct Character {
  Body body;
  Health health;
};
ORRERY_BUNDLE(Character, body, health);

struct Prop {
  Body body;
  Sprite sprite;
};
ORRERY_BUNDLE(Prop, body, sprite);

struct Npc {
  Body body;
  Health health;
  Sprite sprite;
  AI ai;
};
ORRERY_BUNDLE(Npc, body, health, sprite, ai);

}  // namespace million
