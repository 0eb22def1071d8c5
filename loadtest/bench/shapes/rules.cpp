#include "bench/shapes/rules.hpp"

namespace orrery::bench::shapes {

[[gnu::noinline]] void integrate(Transform& transform, const Motion& motion) {
  const Vec3 half_turn = motion.angular * (step_seconds / 2);
  transform.position += motion.linear * step_seconds;
  transform.rotation =
      normalized(Quat{half_turn.x, half_turn.y, half_turn.z, 1} * transform.rotation);
}

}  // namespace orrery::bench::shapes
