#include <zstd.h>

#include <fstream>
#include <memory>

#include "bench/benchmarks.hpp"
#include "bench/measured_daemon.hpp"
#include "bench/table.hpp"
#include "client/temporary_folder.hpp"

namespace orrery::bench {
namespace {

using client::Arguments;
using client::operator+;

Arguments million_flags(std::uint32_t entities, unsigned workers) {
  return {"--workers", std::to_string(workers),
          "--plugin",  "million",
          "--set",     "million.entities=" + std::to_string(entities)};
}

/// Times decompression as `zstd --test` does it: through two small buffers that stay in the cache,
/// with the output discarded.
double read_and_decompress_ms(const std::filesystem::path& path) {
  constexpr std::size_t signature_bytes = 16;
  constexpr std::size_t trailer_bytes = 16;
  const Clock::time_point start = Clock::now();
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  std::string compressed(ZSTD_DStreamInSize(), '\0');
  std::string decompressed(ZSTD_DStreamOutSize(), '\0');
  std::ifstream file(path, std::ios::binary);
  file.ignore(signature_bytes);
  for (std::size_t left = file_size(path) - signature_bytes - trailer_bytes; left > 0;) {
    ZSTD_inBuffer in{compressed.data(), std::min(left, compressed.size()), 0};
    file.read(compressed.data(), static_cast<std::streamsize>(in.size));
    left -= in.size;
    while (in.pos < in.size) {
      ZSTD_outBuffer out{decompressed.data(), decompressed.size(), 0};
      if (ZSTD_isError(ZSTD_decompressStream(context.get(), &out, &in)) != 0) {
        throw std::runtime_error("cannot decompress " + path.string());
      }
    }
  }
  return milliseconds_since(start);
}

}  // namespace

void compare_recovery(const Options& options) {
  const unsigned workers = options.workers.back();
  const client::TemporaryFolder folder;
  const Arguments storage_flags{"--data-dir", folder.path(), "--snapshot-seconds", "86400"};
  const double empty_mb = MeasuredDaemon(million_flags(0, workers)).resident_mb("VmRSS");

  const Arguments world_flags = million_flags(options.entities, workers);
  MeasuredDaemon live(world_flags + storage_flags);
  MeasuredDaemon in_memory(world_flags);
  live.step(options.ticks);
  in_memory.step(options.ticks);
  const double before_snapshot_mb = live.resident_mb("VmRSS");
  live.reset_peak_memory();
  const v1::SnapshotResponse snapshot = live.client.call(v1::SnapshotRequest());
  const double extra_mb = live.resident_mb("VmHWM") - before_snapshot_mb;
  const double world_mb = in_memory.resident_mb("VmRSS") - empty_mb;
  live.step(options.ticks);

  std::vector<double> decompress_ms;
  std::vector<double> restore_ms;
  std::vector<double> ticks_ms;
  std::vector<double> replay_ms;
  std::vector<double> journalled_ms;
  for (unsigned round = 0; round < options.rounds; ++round) {
    decompress_ms.push_back(read_and_decompress_ms(folder.path() / snapshot.file()));
    const MeasuredDaemon replayed(world_flags + storage_flags +
                                  Arguments{"--replay-to", std::to_string(2 * options.ticks)});
    restore_ms.push_back(replayed.logged_ms("restored"));
    replay_ms.push_back(replayed.logged_ms("replayed"));
    ticks_ms.push_back(in_memory.step(options.ticks));
    journalled_ms.push_back(live.step(options.ticks));
    if (round == 0 && replayed.hash() != in_memory.hash()) {
      throw std::runtime_error("the replayed world differs from one that was never stored");
    }
  }

  Table table({"work", "Orrery", "yardstick", "ratio", "the yardstick is"});
  const auto add = [&](const std::string& work, double measured, double baseline,
                       const std::string& unit, const std::string& yardstick, double limit) {
    table.add({work, format_decimal(measured, 1) + unit, format_decimal(baseline, 1) + unit,
               format_decimal(measured / baseline), yardstick});
    table.at_most(limit, work + " / yardstick", measured / baseline);
  };
  const auto median = [](const std::vector<double>& times) { return load::percentile(times, 0.5); };
  add("a snapshot's extra memory", extra_mb, world_mb, " MB", "the world's memory", 1);
  add("restore", median(restore_ms), median(decompress_ms), " ms", "reading and decompressing", 3);
  add("replay", median(replay_ms), median(ticks_ms), " ms", "the ticks, with no journal", 1.3);
  add("ticks with their checksums and journal", median(journalled_ms), median(ticks_ms), " ms",
      "the ticks, with no journal", 1.2);
  table.print("recovery: " + std::to_string(options.entities) + " entities, " +
              std::to_string(workers) + " workers, a snapshot of " +
              format_decimal(static_cast<double>(snapshot.bytes()) / 1e6, 1) + " MB, " +
              std::to_string(options.ticks) + " ticks replayed");
}

}  // namespace orrery::bench
