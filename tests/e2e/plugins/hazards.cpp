// Crashes the process wherever and however a client asks: on an input, on a row, or in an observer.

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace hazards {

using namespace orrery;

struct Tally {
  std::int32_t sum = 0;
};
ORRERY_RESOURCE(Tally, sum);

struct Divide {
  std::int32_t by = 1;
};
ORRERY_INPUT(Divide, by);

/// These three are read by a plain reader, by an observer, and by a reader that runs every 4 ticks.
struct Sabotage {
  std::string how;
};
ORRERY_INPUT(Sabotage, how);

struct Signal {
  std::string how;
};
ORRERY_INPUT(Signal, how);

struct Letter {
  std::string how;
};
ORRERY_INPUT(Letter, how);

struct Fuse {
  std::string how;
};
ORRERY_SPARSE_COMPONENT(Fuse, how);

struct Trap {
  std::string how;
};
ORRERY_SPARSE_COMPONENT(Trap, how);

struct Crowd {};
ORRERY_COMPONENT(Crowd);

int recurse(int depth) {  // NOLINT(misc-no-recursion)
  volatile char frame[1024] = {};
  return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

void misbehave(const std::string& how) {
  if (how == "null") {
    int* volatile nowhere = nullptr;
    *nowhere = 1;
  }
  if (how == "abort") std::abort();
  if (how == "recurse") recurse(0);
  if (how == "exit") std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  if (how == "kill") raise(SIGKILL);
  if (how == "hoard") std::vector<char>().reserve(std::size_t{1} << 60);
  if (how == "thread") std::thread([] { throw std::runtime_error("off its own thread"); }).join();
  while (how == "loop") pause();
}

void build(App& app) {
  app.define<Trap>();
  app.system("divide").run([](Events<Divide> inputs, Tally& tally) {
    for (const auto& input : inputs) {
#ifndef __x86_64__
      // Only x86 traps on a division by zero.
      if (input->by == 0) raise(SIGFPE);
#endif
      tally.sum += 100 / input->by;
    }
  });
  app.system("sabotage").run([](Events<const Sabotage> inputs) {
    for (const Sabotage& input : inputs.all()) misbehave(input.how);
  });
  app.system("post").every_ticks(4).run([](Events<const Letter> letters) {
    for (const Letter& letter : letters) misbehave(letter.how);
  });
  app.world().on_event<Signal>("listen", [](World&, const Signal& input) { misbehave(input.how); });
  app.world().on_add<Trap>("spring",
                           [](World&, const Change<Trap>& trap) { misbehave(trap.value.how); });
  app.system("burn").each([](const Fuse& fuse) { misbehave(fuse.how); });

  // Whichever thread is not the tick's overflows its stack, and the tick's waits for that.
  app.system("crowd").with<Crowd>().each([](Entity) {
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    misbehave(std::string(name.data()) == "orrery-worker" ? "recurse" : "loop");
  });

  // This one depends on the world outside, so it can crash in a replay of a tick that once ran.
  app.system("moody").after("divide").run(
      [file = app.setting<std::string>("moody", "")](Events<const Divide> inputs) {
        for ([[maybe_unused]] const Divide& input : inputs) {
          if (std::filesystem::exists(file)) std::abort();
        }
      });
  app.on_upgrade([](World& world, const Upgrade&) {
    world.query().each([](const Fuse& fuse) {
      if (fuse.how == "upgrade") std::abort();
    });
  });
  app.system("doom").run([at = app.setting<std::uint64_t>("doom", 0)](const Tick& tick) {
    if (tick.number == at) misbehave("kill");
  });
}

}  // namespace hazards

ORRERY_PLUGIN("hazards", hazards::build, "version 1");
