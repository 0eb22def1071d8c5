// Moves some entities at random, and now and then to extreme or non-finite positions.

#include <limits>

#include <orrery/orrery.hpp>

namespace drift {

using namespace orrery;

struct Place {
  float x = 0, y = 0;
  double z = 0;
};
ORRERY_COMPONENT(Place, x, y, z);

struct Adrift {};
ORRERY_COMPONENT(Adrift);

struct Beacon {
  float x = 0, y = 0;
  std::string label;
};
ORRERY_SPARSE_COMPONENT(Beacon, x, y, label);

struct Rank {
  std::int32_t value = 0;
};
ORRERY_COMPONENT(Rank, value);

struct Escorts {};
ORRERY_RELATION(Escorts);

void build(App& app) {
  app.define<Place, Adrift, Beacon, Rank, Escorts>();
  app.system("drift").with<Adrift>().each([](Row row, Place& place, Random random) {
    using Limits = std::numeric_limits<float>;
    constexpr float extremes[] = {Limits::quiet_NaN(), -Limits::infinity(), Limits::max(), -0.0F,
                                  3};
    place.x = random.chance(0.02F) ? extremes[random.below(5)]
                                   : place.x + static_cast<float>(random.below(3)) - 1;
    if (random.chance(0.01F)) row.despawn();
  });
}

}  // namespace drift

ORRERY_PLUGIN("drift", drift::build);
