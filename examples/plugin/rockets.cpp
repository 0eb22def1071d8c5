#include <orrery/orrery.hpp>

using namespace orrery;

struct Flight {
  Vec2 position;
  Vec2 velocity;
};
ORRERY_COMPONENT(Flight, position, velocity);

struct Fuel {
  float seconds = 2;
};
ORRERY_COMPONENT(Fuel, seconds);

struct Sky {
  float gravity = 0;
  std::uint32_t rockets = 0;
};
ORRERY_RESOURCE(Sky, gravity, rockets);

void fly(const Tick& tick, const Sky& sky, Flight& flight) {
  flight.velocity.y -= sky.gravity * tick.dt;
  flight.position += flight.velocity * tick.dt;
}

void burn(const Tick& tick, Entity rocket, Flight& flight, Fuel& fuel, Commands commands) {
  flight.velocity += normalized(flight.velocity) * 20 * tick.dt;
  fuel.seconds -= tick.dt;
  if (fuel.seconds <= 0) commands.remove<Fuel>(rocket);
}

void land(Row rocket, const Flight& flight) {
  if (flight.position.y < 0) rocket.despawn();
}

void tally(const Flight& /*flight*/, Count<&Sky::rockets> rockets) { rockets.add(); }

struct Launched {
  Entity rocket;
};
ORRERY_STRUCT(Launched, rocket);

struct Launch {
  using Reply = Launched;

  float degrees = 90;
};
ORRERY_INPUT(Launch, degrees);

void launch(Events<Launch> launches, Commands commands, Random random) {
  for (const auto& input : launches) {
    if (input->degrees < 45 || input->degrees > 135) {
      input.cancel("aim upwards, between 45 and 135 degrees");
      continue;
    }
    const Vec2 velocity = rotated(Vec2{10, 0}, input->degrees * pi / 180);
    input.reply({commands.spawn(Flight{.velocity = velocity}, Fuel{random.uniform(1, 3)})});
  }
}

void build(App& app) {
  const auto gravity = app.setting<float>("gravity", 9.81F, 0, 100);
  app.system("set_gravity", Phase::startup).run([gravity](Sky& sky) { sky.gravity = gravity; });

  app.system("launch", Phase::pre_update).run<launch>();
  app.system("burn", Phase::fixed_update).each<burn>();
  app.system("fly", Phase::fixed_update).after("burn").each<fly>();
  app.system("land", Phase::update).each<land>();
  app.system("tally", Phase::post_update).each<tally>();
}
ORRERY_PLUGIN("rockets", build);
