#include <algorithm>
#include <bit>
#include <numeric>
#include <orrery/lookup.hpp>
#include <orrery/world.hpp>
#include <random>
#include <stdexcept>

#include "bench/speed/entity_benchmarks.hpp"
#include "bench/speed/groups.hpp"
#include "bench/table.hpp"

namespace orrery::bench {
namespace orrery_side {

struct Position {
  float x = 0, y = 0;
};
ORRERY_COMPONENT(Position, x, y);

struct WholePosition {
  float x = 0, y = 0;
};
ORRERY_COMPONENT(WholePosition, x, y);
ORRERY_STORED_WHOLE(WholePosition);

struct Velocity {
  float x = 0, y = 0;
};
ORRERY_COMPONENT(Velocity, x, y);

struct SparseVelocity {
  float x = 0, y = 0;
};
ORRERY_SPARSE_COMPONENT(SparseVelocity, x, y);

/// Holds the same entities as EnTT's side does, with P and V as its components.
template <class P, class V>
class Population {
 public:
  explicit Population(std::span<const std::uint32_t> order) {
    for (std::size_t k = 0; k < order.size(); ++k) {
      all_.push_back(world_.spawn(P{static_cast<float>(k), 1}, V{}));
    }
    for (const std::uint32_t k : order) shuffled_.push_back(all_[k]);
  }

  void remove_and_add() {
    for (const Entity entity : all_) world_.remove<V>(entity);
    for (const Entity entity : all_) world_.set(entity, V{3, 4});
  }

  [[nodiscard]] std::uint32_t look_up() const {
    std::uint32_t sum = 0;
    const auto positions = world_.lookup<P>();
    for (const Entity entity : shuffled_) {
      const P position = positions.get(entity);
      sum += std::bit_cast<std::uint32_t>(position.x) + std::bit_cast<std::uint32_t>(position.y);
    }
    return sum;
  }

 private:
  World world_;
  std::vector<Entity> all_;
  std::vector<Entity> shuffled_;
};

/// Implements the entity benchmarks with Orrery's World.
class Benchmarks final : public EntityBenchmarks {
 public:
  explicit Benchmarks(std::span<const std::uint32_t> order)
      : created_(order.size()), table_(order), sparse_(order), whole_(order) {}

  void create_and_destroy() override {
    for (Entity& entity : created_) entity = empty_.spawn(Position{1, 2}, Velocity{3, 4});
    for (const Entity entity : created_) empty_.despawn(entity);
  }

  void create_and_destroy_in_batches() override {
    empty_.spawn_into(created_, Position{1, 2}, Velocity{3, 4});
    if (empty_.despawn_many(created_) != created_.size())
      throw std::runtime_error("some did not die");
  }

  void remove_and_add_table() override { table_.remove_and_add(); }
  void remove_and_add_sparse() override { sparse_.remove_and_add(); }

  std::uint32_t look_up_whole() override { return whole_.look_up(); }
  std::uint32_t look_up_by_field() override { return table_.look_up(); }

 private:
  World empty_;
  std::vector<Entity> created_;
  Population<Position, Velocity> table_;
  Population<Position, SparseVelocity> sparse_;
  Population<WholePosition, Velocity> whole_;
};

}  // namespace orrery_side

void measure_entities(const Options& options, ResultTable& results) {
  // EnTT's default 32-bit handle cannot address many more than a million entities.
  std::vector<std::uint32_t> order(std::min(options.entities, 1'000'000U));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937());  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const std::unique_ptr<EntityBenchmarks> tuned = make_tuned_entt(order);
  const std::unique_ptr<EntityBenchmarks> stock = make_stock_entt(order);
  if (!tuned) {
    return results.note(
        "The rows against EnTT are skipped: run scripts/setup bench, and build again.");
  }
  orrery_side::Benchmarks measured(order);

  // The times are in nanoseconds per entity.
  struct Times {
    double measured, tuned, stock;
  };
  const auto time = [&](auto job) {
    const auto side = [&](EntityBenchmarks& work) { return [&work, job] { (work.*job)(); }; };
    const auto seconds =
        median_seconds(4 * options.rounds + 1, {side(measured), side(*tuned), side(*stock)});
    const double scale = 1e9 / static_cast<double>(order.size());
    return Times{seconds[0] * scale, seconds[1] * scale, seconds[2] * scale};
  };
  const auto add = [&](const std::string& work, double orrery_ns, const Times& entt_times,
                       std::optional<double> limit) {
    results.add({.work = work,
                 .measured = format_decimal(orrery_ns, 1) + " ns",
                 .baseline = "EnTT: " + format_decimal(entt_times.tuned, 1) + " ns; stock " +
                             format_decimal(entt_times.stock, 1),
                 .result = orrery_ns / std::min(entt_times.tuned, entt_times.stock),
                 .bound = limit ? ResultRow::Bound::at_most : ResultRow::Bound::none,
                 .limit = limit.value_or(0)});
  };

  const std::string all = format_count(order.size());
  const Times whole = time(&EntityBenchmarks::look_up_whole);
  const Times by_field = time(&EntityBenchmarks::look_up_by_field);
  const Times single = time(&EntityBenchmarks::create_and_destroy);
  const Times batch = time(&EntityBenchmarks::create_and_destroy_in_batches);
  const Times sparse = time(&EntityBenchmarks::remove_and_add_sparse);
  const Times table = time(&EntityBenchmarks::remove_and_add_table);
  const std::uint32_t sum = tuned->look_up_whole();
  if (measured.look_up_whole() != sum || measured.look_up_by_field() != sum) {
    throw std::runtime_error("look-ups disagree with EnTT's");
  }
  add("Create and destroy " + all + ", one at a time", single.measured, single, 1);
  add("The same in batches, against one at a time", batch.measured, single, 1.0 / 3);
  add("The same in batches, against batches", batch.measured, batch, 1);
  add("Remove and add a sparse component on " + all, sparse.measured, sparse, 1);
  add("Remove and add a table component on " + all, table.measured, table, 2);
  add(all + " look-ups in random order, stored whole", whole.measured, whole, 1.25);
  add("The same, stored by field", by_field.measured, by_field, std::nullopt);
}

}  // namespace orrery::bench
