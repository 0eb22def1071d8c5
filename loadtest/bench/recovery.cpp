#include <zstd.h>

#include <fstream>
#include <memory>

#include "bench/benchmarks.hpp"
#include "bench/simulation.hpp"
#include "bench/table.hpp"
#include "client/client.hpp"
#include "client/local_daemon.hpp"
#include "client/temporary_folder.hpp"

namespace orrery::bench {
namespace {

using client::Arguments;
using client::operator+;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

class MillionDaemon {
 public:
  MillionDaemon(std::uint32_t entities, unsigned workers, const Arguments& flags)
      : daemon_({program_folder() / "orreryd"},
                Arguments{"--paused", "--workers", std::to_string(workers), "--plugin", "million",
                          "--set", "million.entities=" + std::to_string(entities)} +
                    flags) {}

  /// Returns the milliseconds that they took.
  double step(unsigned ticks) const {
    v1::StepRequest request;
    request.set_ticks(ticks);
    const Clock::time_point start = Clock::now();
    client.call(request);
    return milliseconds_since(start);
  }

  [[nodiscard]] std::uint64_t hash() const { return client.call(v1::HashRequest()).hash(); }

  /// What the daemon says that a stage of its recovery took.
  [[nodiscard]] double logged_ms(const std::string& message) const {
    const std::string log = daemon_.log();
    const std::string key = R"("seconds":")";
    return 1000 * std::stod(log.substr(log.find(key, log.find('"' + message + '"')) + key.size()));
  }

  /// `field` is VmRSS for now, or VmHWM for the most since `forget_peak`.
  [[nodiscard]] double resident_mb(const std::string& field) {
    std::ifstream status(proc_file("status"));
    std::string word;
    while (status >> word && word != field + ':') continue;
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes * 1024 / 1e6;
  }
  void forget_peak() { std::ofstream(proc_file("clear_refs")) << 5; }

 private:
  std::string proc_file(const std::string& name) {
    return "/proc/" + std::to_string(daemon_.process().pid()) + "/" + name;
  }

  client::LocalDaemon daemon_;

 public:
  const client::Client client{daemon_.address(), std::chrono::hours(1)};
};

/// As `zstd --test` does it: through two small buffers that stay in the cache, keeping nothing.
double read_and_decompress_ms(const std::filesystem::path& path) {
  constexpr std::size_t signature_bytes = 16;
  constexpr std::size_t trailer_bytes = 16;
  const Clock::time_point start = Clock::now();
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  std::string packed(ZSTD_DStreamInSize(), '\0');
  std::string plain(ZSTD_DStreamOutSize(), '\0');
  std::ifstream file(path, std::ios::binary);
  file.ignore(signature_bytes);
  for (std::size_t left = file_size(path) - signature_bytes - trailer_bytes; left > 0;) {
    ZSTD_inBuffer in{packed.data(), std::min(left, packed.size()), 0};
    file.read(packed.data(), static_cast<std::streamsize>(in.size));
    left -= in.size;
    while (in.pos < in.size) {
      ZSTD_outBuffer out{plain.data(), plain.size(), 0};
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
  const Arguments stored{"--data-dir", folder.path(), "--snapshot-seconds", "86400"};
  const double empty_mb = MillionDaemon(0, workers, {}).resident_mb("VmRSS");

  MillionDaemon live(options.entities, workers, stored);
  MillionDaemon plain(options.entities, workers, {});
  live.step(options.ticks);
  plain.step(options.ticks);
  const double resting_mb = live.resident_mb("VmRSS");
  live.forget_peak();
  const v1::SnapshotResponse snapshot = live.client.call(v1::SnapshotRequest());
  const double extra_mb = live.resident_mb("VmHWM") - resting_mb;
  const double world_mb = plain.resident_mb("VmRSS") - empty_mb;
  live.step(options.ticks);

  std::vector<double> unpack_ms;
  std::vector<double> restore_ms;
  std::vector<double> ticks_ms;
  std::vector<double> replay_ms;
  for (unsigned round = 0; round < options.rounds; ++round) {
    unpack_ms.push_back(read_and_decompress_ms(folder.path() / snapshot.file()));
    const MillionDaemon past(options.entities, workers,
                             stored + Arguments{"--replay-to", std::to_string(2 * options.ticks)});
    restore_ms.push_back(past.logged_ms("restored"));
    replay_ms.push_back(past.logged_ms("replayed"));
    ticks_ms.push_back(plain.step(options.ticks));
    if (round == 0 && past.hash() != plain.hash()) {
      throw std::runtime_error("the replayed world differs from one that was never stored");
    }
  }

  Table table({"work", "Orrery", "yardstick", "ratio", "the yardstick is"});
  const auto add = [&](const std::string& work, double ours, double theirs, const std::string& unit,
                       const std::string& yardstick, double limit) {
    table.add({work, decimal(ours, 1) + unit, decimal(theirs, 1) + unit, decimal(ours / theirs),
               yardstick});
    table.at_most(limit, work + " / yardstick", ours / theirs);
  };
  const auto median = [](const std::vector<double>& times) { return load::percentile(times, 0.5); };
  add("a snapshot's extra memory", extra_mb, world_mb, " MB", "the world's memory", 1);
  add("restore", median(restore_ms), median(unpack_ms), " ms", "reading and decompressing", 3);
  add("replay", median(replay_ms), median(ticks_ms), " ms", "the ticks, with no journal", 1.3);
  table.print("recovery: " + std::to_string(options.entities) + " entities, " +
              std::to_string(workers) + " workers, a snapshot of " +
              decimal(static_cast<double>(snapshot.bytes()) / 1e6, 1) + " MB, " +
              std::to_string(options.ticks) + " ticks replayed");
}

}  // namespace orrery::bench
