#include <algorithm>
#include <map>
#include <stdexcept>

#include "bench/benchmarks.hpp"
#include "bench/lists/inventory.hpp"
#include "bench/measured_daemon.hpp"
#include "bench/table.hpp"
#include "client/temporary_folder.hpp"

namespace orrery::bench {
namespace {

using client::operator+;

/// Each is in milliseconds, but for the memory.
enum class Cost {
  spawn,
  read,
  read_by_hand,
  write,
  write_by_hand,
  snapshot,
  restore,
  replay,
  memory
};

/// The heap keeps what a request took to parse, so large requests would hide the lists' own memory.
constexpr std::uint32_t entities_per_spawn = 500;

v1::SpawnRequest spawn_request(std::span<const lists::Inventory> inventories) {
  v1::SpawnRequest request;
  v1::Column& column = *request.add_columns();
  column.set_field("Inventory.stacks");
  for (const lists::Inventory& inventory : inventories) {
    google::protobuf::ListValue& list = *column.add_values()->mutable_list_value();
    for (const lists::Stack stack : inventory.stacks) {
      auto& fields = *list.add_values()->mutable_struct_value()->mutable_fields();
      fields["item"].set_number_value(stack.item);
      fields["count"].set_number_value(stack.count);
    }
  }
  return request;
}

/// A journalled daemon whose entities own lists, and the same lists in a plain vector.
class ListWorld {
 public:
  ListWorld(std::uint32_t entities, unsigned workers, unsigned ticks)
      : ticks_(ticks),
        flags_{"--workers",          std::to_string(workers),
               "--plugin",           program_folder() / "../lib/lists.so",
               "--data-dir",         folder_.path(),
               "--snapshot-seconds", "86400"},
        daemon_(flags_),
        empty_mb_(daemon_.resident_mb("VmRSS")) {
    for (std::uint32_t k = 0; k < entities; ++k) by_hand_.push_back(lists::starting_inventory(k));
    double spawn_ms = 0;
    for (std::span rest(by_hand_); !rest.empty();) {
      const auto batch = rest.first(std::min<std::size_t>(entities_per_spawn, rest.size()));
      const v1::SpawnRequest request = spawn_request(batch);
      const Clock::time_point start = Clock::now();
      daemon_.client.call(request);
      spawn_ms += milliseconds_since(start);
      rest = rest.subspan(batch.size());
    }
    samples_[Cost::spawn] = {spawn_ms};
  }

  void time_writes() {
    samples_[Cost::write].push_back(step_only("use_item"));
    const Clock::time_point start = Clock::now();
    for (unsigned tick = 0; tick < ticks_; ++tick) {
      for (lists::Inventory& inventory : by_hand_) lists::use_item(inventory);
    }
    samples_[Cost::write_by_hand].push_back(milliseconds_since(start) / ticks_);
  }

  void time_reads() {
    samples_[Cost::read].push_back(step_only("weigh"));
    v1::GetRequest get;
    get.add_resources("Totals");
    const std::uint64_t found = std::stoull(
        daemon_.client.call(get).resources().at("Totals").fields().at("weight").string_value());
    for (unsigned tick = 0; tick < ticks_; ++tick) {
      const Clock::time_point start = Clock::now();
      std::uint64_t weight = 0;
      for (const lists::Inventory& inventory : by_hand_) weight += lists::weight_of(inventory);
      samples_[Cost::read_by_hand].push_back(milliseconds_since(start));
      if (weight != found)
        throw std::runtime_error("the daemon's lists differ from the yardstick's");
    }
  }

  void measure_memory() { samples_[Cost::memory] = {daemon_.resident_mb("VmRSS") - empty_mb_}; }

  /// Takes a snapshot, runs ticks that write, and brings both back in a second daemon.
  void time_recovery() {
    const Clock::time_point start = Clock::now();
    const std::uint64_t tick = daemon_.client.call(v1::SnapshotRequest()).stamp().tick();
    samples_[Cost::snapshot].push_back(milliseconds_since(start));
    step_only("use_item");
    const MeasuredDaemon recovered(flags_ +
                                   client::Arguments{"--replay-to", std::to_string(tick + ticks_)});
    samples_[Cost::restore].push_back(recovered.logged_ms("restored"));
    samples_[Cost::replay].push_back(recovered.logged_ms("replayed") / ticks_);
    if (recovered.hash() != daemon_.hash()) throw std::runtime_error("the recovered world differs");
  }

  [[nodiscard]] double median(Cost cost) const { return load::percentile(samples_.at(cost), 0.5); }

 private:
  /// Runs a turn of ticks with one system, and returns the milliseconds of each.
  double step_only(const std::string& system) {
    for (const char* name : {"weigh", "use_item"}) {
      v1::SetSystemEnabledRequest request;
      request.set_name(name);
      request.set_enabled(name == system);
      daemon_.client.call(request);
    }
    return daemon_.step(ticks_) / ticks_;
  }

  unsigned ticks_;
  client::TemporaryFolder folder_;
  client::Arguments flags_;
  MeasuredDaemon daemon_;
  double empty_mb_;
  std::vector<lists::Inventory> by_hand_;
  std::map<Cost, std::vector<double>> samples_;
};

}  // namespace

void compare_lists(const Options& options) {
  const unsigned workers = options.workers.front();
  const unsigned ticks = std::max(1U, options.ticks / 10);
  const std::uint32_t fewer = std::max(1U, options.entities / 10);
  ListWorld small(fewer, workers, ticks);
  ListWorld large(options.entities, workers, ticks);
  for (unsigned round = 0; round < options.rounds; ++round) {
    for (ListWorld* world : {&small, &large}) world->time_writes();
    for (ListWorld* world : {&small, &large}) world->time_reads();
  }
  for (ListWorld* world : {&small, &large}) world->measure_memory();
  for (unsigned round = 0; round < options.rounds; ++round) {
    for (ListWorld* world : {&small, &large}) world->time_recovery();
  }

  Table table({"work", std::to_string(fewer) + " entities",
               std::to_string(options.entities) + " entities", "larger / smaller"});
  const auto add = [&](const std::string& work, Cost cost) {
    const std::string unit = cost == Cost::memory ? " MB" : " ms";
    const double ratio = large.median(cost) / small.median(cost);
    table.add({work, format_decimal(small.median(cost)) + unit,
               format_decimal(large.median(cost)) + unit, format_decimal(ratio, 1)});
    if (cost == Cost::read_by_hand || cost == Cost::write_by_hand) return;
    table.at_most(15, work + ", larger / smaller", ratio);
  };
  add("spawning them all", Cost::spawn);
  add("a tick that reads every list", Cost::read);
  add("the same by hand, on one thread", Cost::read_by_hand);
  add("a tick that writes every list", Cost::write);
  add("the same by hand, on one thread", Cost::write_by_hand);
  add("a snapshot", Cost::snapshot);
  add("restoring it", Cost::restore);
  add("replaying a tick that writes", Cost::replay);
  add("resident memory, above an empty daemon's", Cost::memory);
  table.print("lists: " + std::to_string(workers) + " workers, with the journal on, in turns of " +
              std::to_string(ticks) + " ticks");
}

}  // namespace orrery::bench
