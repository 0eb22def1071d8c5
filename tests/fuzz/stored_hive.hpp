// What the two fuzz targets of stored files share. An input's first byte says how the rest is used:
// as a whole file, or as what a file frames, so that checksums do not keep the fuzzer out of the
// readers.
#pragma once

#include <cstdint>
#include <string>

#include "hive.hpp"
#include "journal/framing.hpp"
#include "seed.hpp"
#include "simulated_disk.hpp"

namespace orrery::server {

inline Settings fuzz_settings() {
  return {.workers = 1,
          .accept_divergence = true,
          .limits = {.entities = 1000, .types = 64, .fields = 16}};
}

/// Alternates ticks and random writes.
inline void play_hive(TestNode& node, int rounds) {
  Random random(rounds);
  for (int round = 0; round < rounds; ++round) {
    node.tick();
    try {
      const auto make = round % 2 == 0 ? random_hive_request : nested_hive_request;
      node.submit(make(random, node.state().world()), [](const auto&...) {});
    } catch (const StatusError&) {
      continue;
    }
    node.run_all_tasks();
  }
}

/// Starts a daemon on the folder. It may refuse, but if it starts, the world must work.
inline void start_on(SimulatedFolder& folder) {
  TestNode node(fuzz_settings(), folder.open(), nested_hive_version);
  try {
    node.open();
  } catch (const std::runtime_error&) {
    return;
  }
  for (int i = 0; i < 2; ++i) node.tick();
  host::Image image;
  static_cast<void>(node.state().save(image));
  static_cast<void>(node.fingerprint());
}

}  // namespace orrery::server
