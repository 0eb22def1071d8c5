// The checksums by which a replay detects divergence from the original run. Journals store them, so
// they must be computed the same way in every release.
#pragma once

#include <xxhash.h>

#include <cstdint>
#include <orrery/app.hpp>
#include <orrery/host/checksum.hpp>

#include "state/commit.hpp"
#include "state/rows.hpp"
#include "state/write.hpp"

namespace orrery::server {

inline std::uint64_t checksum_of_scalar(const Scalar& scalar, std::uint64_t seed) {
  return std::visit(
      [&]<class V>(const V& value) {
        if constexpr (is_text<V>) {
          return XXH3_64bits_withSeed(value.data(), value.size(), seed);
        } else if constexpr (std::is_same_v<V, Packed>) {
          return XXH3_64bits_withSeed(value.bytes.data(), value.bytes.size(), seed);
        } else {
          return XXH3_64bits_withSeed(&value, sizeof(V), seed);
        }
      },
      scalar);
}

inline std::uint64_t format_1_checksum(const App& app, std::uint32_t slices) {
  return host::digest_sample(app, slices, XXH3_64bits_withSeed);
}

inline void set_checksum(Commit& commit, host::Checksum writes) {
  commit.record.checksum = writes.total;
  commit.record.writer_tags = writes.tags();
  commit.writes = std::move(writes);
}

/// Folds a write's outcome, except its stamp, into `seed`.
inline std::uint64_t checksum_of(const Outcome& outcome, std::uint64_t seed) {
  seed = XXH3_64bits_withSeed(outcome.spawned.data(), outcome.spawned.size() * sizeof(Entity),
                              seed + outcome.despawned);
  for (const Verdict& verdict : outcome.verdicts) {
    seed = checksum_of_scalar(static_cast<std::uint8_t>(verdict.outcome), seed);
    for (std::size_t i = 0; verdict.reply && i < verdict.reply->type().fields().size(); ++i) {
      seed = checksum_of_scalar(verdict.reply->get(i), seed);
    }
  }
  return seed;
}

}  // namespace orrery::server
