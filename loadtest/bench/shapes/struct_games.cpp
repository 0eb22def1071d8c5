#include <functional>
#include <optional>
#include <stdexcept>

#include "bench/shapes/struct_table.hpp"

namespace orrery::bench::shapes {
namespace {

template <class... C>
StructTable<C...>* table_of(std::tuple<C...> row);
template <class Rules>
using TableFor = std::remove_pointer_t<decltype(table_of(Rules::initial(0)))>;

class StructGame final : public Game {
 public:
  void run(unsigned ticks) override {
    for (unsigned i = 0; i < ticks; ++i) {
      ++tick_;
      systems_();
    }
  }
  std::uint64_t digest() override { return digest_(); }

  template <class Rules>
  void rows(std::uint32_t count) {
    const auto table = populate<Rules>(count);
    systems_ = [table] {
      std::apply([&](auto... systems) { (table->each(systems), ...); }, Rules::systems);
    };
    digest_by(table, Rules::digest);
  }

  void tags(std::uint32_t count) {
    const auto plain = populate<TagRules>(count);
    const auto stunned = std::make_shared<TableFor<TagRules>>(count);
    for (std::uint32_t k = 1; k < count; k += 2) move({k, 1}, *plain, *stunned);
    systems_ = [this, plain, stunned] {
      list_due(*plain, leaving_);
      list_due(*stunned, returning_);
      for (const Entity entity : leaving_) move(entity, *plain, *stunned);
      for (const Entity entity : returning_) move(entity, *stunned, *plain);
    };
    digest_by(stunned, TagRules::digest);
  }

  void states(std::uint32_t count) {
    const auto resting = populate<StateRules>(count);
    const auto walking = std::make_shared<StructTable<Transform, Health, Counter, Walking>>(count);
    const auto walk = [this, resting, walking](Entity entity, const Walking& where) {
      const std::uint32_t row = row_of(entity);
      erase(*resting, row,
            walking->push(entity, resting->array<Transform>()[row], resting->array<Health>()[row],
                          resting->array<Counter>()[row], where));
    };
    for (std::uint32_t k = 1; k < count; k += 2) walk({k, 1}, {});
    systems_ = [this, resting, walking, walk] {
      list_due(*resting, leaving_);
      list_due(*walking, returning_);
      for (const Entity entity : leaving_) {
        walk(entity, StateRules::walk_from(resting->array<Transform>()[row_of(entity)]));
      }
      for (const Entity entity : returning_) move(entity, *walking, *resting);
    };
    digest_by(walking, StateRules::digest);
  }

  void projectiles(std::uint32_t count) {
    const auto table = populate<ProjectileRules>(count);
    systems_ = [this, table, spawns = std::vector<std::pair<Position, Heading>>()]() mutable {
      leaving_.clear();
      spawns.clear();
      table->each([&](Entity entity, Position& position, const Heading& heading, Counter& life) {
        if (!ProjectileRules::fly(position, heading, life)) return;
        leaving_.push_back(entity);
        spawns.emplace_back(position, ProjectileRules::rebound(heading));
      });
      for (const Entity entity : leaving_) erase(*table, row_of(entity), 0);
      for (std::size_t i = 0; i < spawns.size(); ++i) {
        Slot& slot = slots_[leaving_[i].index()];
        slot.row = table->push({leaving_[i].index(), ++slot.generation}, spawns[i].first,
                               spawns[i].second, ProjectileRules::full_life);
      }
    };
    digest_by(table, ProjectileRules::digest);
  }

  void chase(std::uint32_t count) {
    systems_ = [this, table = populate_with_targets(count)] {
      table->each([this, positions = table->array<Position>()](
                      const Target& target, const Position& own, Motion& motion) {
        TargetRules::chase(own, positions[row_of(target.entity)], motion);
      });
    };
  }

  void attack(std::uint32_t count) {
    systems_ = [this, table = populate_with_targets(count)] {
      table->each([this, healths = table->array<Health>()](const Target& target) {
        TargetRules::attack(healths[row_of(target.entity)]);
      });
    };
  }

  void hierarchy(std::uint32_t count) {
    const std::uint32_t families = HierarchyRules::parents_among(count);
    const std::uint32_t family = HierarchyRules::children + 1;
    make_slots(families * family);
    const auto parents = std::make_shared<StructTable<Transform>>(families);
    const auto children = std::make_shared<StructTable<Target, Offset, Position>>(slots_.size());
    for (std::uint32_t k = 0; k < families; ++k) {
      const Entity parent(k * family, 1);
      slots_[parent.index()].row = parents->push(parent, {point_of(k)});
      for (std::uint32_t child = 0; child < HierarchyRules::children; ++child) {
        children->push({}, {parent}, HierarchyRules::offset_of(child), {});
      }
    }
    systems_ = [this, parents, children] {
      parents->each(HierarchyRules::move);
      children->each([this, transforms = parents->array<Transform>()](
                         const Target& parent, const Offset& offset, Position& position) {
        HierarchyRules::follow(transforms[row_of(parent.entity)], offset, position);
      });
    };
    digest_by(children, HierarchyRules::digest);
  }

 private:
  /// Says where a handle's entity is. Each shape knows the archetype, so that is not stored.
  struct Slot {
    std::uint32_t generation = 1;
    std::uint32_t row = 0;
  };

  void make_slots(std::uint32_t count) {
    slots_ = slot_memory_.emplace(count * sizeof(Slot)).allocate<Slot>(count);
  }
  [[nodiscard]] std::uint32_t row_of(Entity entity) const {
    const Slot slot = slots_[entity.index()];
    if (slot.generation != entity.generation()) throw std::runtime_error("a handle is stale");
    return slot.row;
  }

  template <class Rules>
  std::shared_ptr<TableFor<Rules>> populate(std::uint32_t count) {
    make_slots(count);
    auto table = std::make_shared<TableFor<Rules>>(count);
    for (std::uint32_t k = 0; k < count; ++k) {
      const auto push = [&](const auto&... parts) { return table->push({k, 1}, parts...); };
      slots_[k].row = std::apply(push, Rules::initial(k));
    }
    return table;
  }
  std::shared_ptr<TableFor<TargetRules>> populate_with_targets(std::uint32_t count) {
    auto table = populate<TargetRules>(count);
    for (std::uint32_t k = 0; k < count; ++k) table->array<Target>()[k] = {{draw(k, count), 1}};
    digest_by(table, TargetRules::digest);
    return table;
  }

  template <class Table>
  void list_due(const Table& table, std::vector<Entity>& due) const {
    due.clear();
    table.each([&due, tick = tick_](Entity entity, const Counter& turn) {
      if (TagRules::is_due(turn, tick)) due.push_back(entity);
    });
  }
  /// Erases a row whose entity now has `new_row` in another table.
  template <class Table>
  void erase(Table& table, std::uint32_t row, std::uint32_t new_row) {
    const Entity entity = table.template array<Entity>()[row];
    slots_[table.erase(row).index()].row = row;
    slots_[entity.index()].row = new_row;
  }
  template <class From, class... C>
  void move(Entity entity, From& from, StructTable<C...>& to) {
    const std::uint32_t row = row_of(entity);
    erase(from, row, to.push(entity, from.template array<C>()[row]...));
  }

  template <class Table, class F>
  void digest_by(const std::shared_ptr<Table>& table, F function) {
    digest_ = [table, function] {
      std::uint64_t sum = 0;
      with_parameters_of(function, [&]<class... A>() {
        table->each([&](A... values) { sum += function(values...); });
      });
      return sum;
    };
  }

  std::optional<HugePageArena> slot_memory_;
  std::span<Slot> slots_;
  std::uint64_t tick_ = 0;
  std::vector<Entity> leaving_;
  std::vector<Entity> returning_;
  std::function<void()> systems_;
  std::function<std::uint64_t()> digest_;
};

}  // namespace

std::unique_ptr<Game> make_struct_game(Shape shape, std::uint32_t entities) {
  return build<StructGame>(shape, entities);
}

}  // namespace orrery::bench::shapes
