#include <orrery/orrery.hpp>

using namespace orrery;

struct Flight {
  Vec2 position;
  Vec2 velocity;
};
ORRERY_COMPONENT(Flight, position, velocity);

struct Burning {};
ORRERY_COMPONENT(Burning);

struct Pad {
  int stock = 3;
};
ORRERY_RESOURCE(Pad, stock);

struct Sky {
  float gravity = 0;
  std::uint32_t rockets = 0;
};
ORRERY_RESOURCE(Sky, gravity, rockets);

struct Launched {
  Entity rocket;
};
ORRERY_STRUCT(Launched, rocket);

struct Launch {
  using Reply = Launched;

  float degrees = 90;
};
ORRERY_INPUT(Launch, degrees);

struct Burnout {};
ORRERY_EVENT(Burnout);

Launched launch(Transaction& tx, const Launch& input, Pad& pad, Random random) {
  if (--pad.stock < 0) tx.refuse("out of rockets");
  if (input.degrees < 45 || input.degrees > 135) tx.refuse("aim between 45 and 135 degrees");

  const Vec2 velocity = rotated(Vec2{10, 0}, input.degrees * pi / 180);
  const Entity rocket = tx.spawn(Flight{.velocity = velocity}, Burning{});
  tx.after(TimerDelay(random.uniform(1, 3)), Burnout{}, rocket);
  return {rocket};
}

void burn_out(Transaction& tx, const Burnout& /*event*/) { tx.remove<Burning>(tx.sender()); }

void burn(const Tick& tick, Flight& flight) {
  flight.velocity += normalized(flight.velocity) * 20 * tick.dt;
}

void fly(const Tick& tick, const Sky& sky, Flight& flight) {
  flight.velocity.y -= sky.gravity * tick.dt;
  flight.position += flight.velocity * tick.dt;
}

void land(Row rocket, const Flight& flight) {
  if (flight.position.y < 0) rocket.despawn();
}

void tally(const Flight& /*flight*/, Count<&Sky::rockets> rockets) { rockets.add(); }

void build(App& app) {
  const auto gravity = app.setting<float>("gravity", 9.81F, 0, 100);
  app.system("set_gravity", Phase::startup).run([gravity](Sky& sky) { sky.gravity = gravity; });

  app.on<Launch>(launch);
  app.on<Burnout>(burn_out);

  app.system("burn", Phase::fixed_update).with<Burning>().each<burn>();
  app.system("fly", Phase::fixed_update).after("burn").each<fly>();
  app.system("land", Phase::update).each<land>();
  app.system("tally", Phase::post_update).each<tally>();
}
ORRERY_PLUGIN("rockets", build);
