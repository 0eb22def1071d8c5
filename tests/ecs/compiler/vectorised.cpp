// Loops that must vectorise. Each is compiled alone, as LOOP, and the compiler's report is read.
#include <cmath>

#include <orrery/app.hpp>
#include <orrery/commands.hpp>
#include <orrery/reductions.hpp>

#include "sample_game.hpp"

namespace orrery::test {

inline void nested_structs(Position& position, const Velocity& velocity, const Tick& now) {
  position.at.x += velocity.linear.x * now.dt;
  position.at.y += velocity.linear.y * now.dt;
}

inline void count_and_sqrt(const Position& position, Count<&Totals::count> near) {
  near.add(std::sqrt(position.at.x * position.at.x + position.at.y * position.at.y) < 10);
}

inline void row_despawn(Row row, const Health& health) {
  if (health.current <= 0) row.despawn();
}

inline void bool_branch(const Gear& gear, Health& health) {
  if (gear.worn) --health.current;
}

void build(App& app) { app.system("loop").each<LOOP>(); }

}  // namespace orrery::test
