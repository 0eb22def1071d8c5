#pragma once

#include <random>

#include "model/transactions/referee.hpp"

namespace orrery::test {

/// A receipt, and the seed of its event.
using Receipts = std::vector<std::pair<std::uint64_t, Receipt>>;

/// Emits an Act or a Deed. If there are `receipts`, it is tracked.
void emit(World& world, NaiveWorld& model, const Delivery& event, Receipts* receipts);

/// A handler's Nearby, which finds the entities that have or lack one component.
struct NearbyCalls {
  Slot narrowed_by;
  bool wanted;
  std::function<Entities(Vec2 center, float radius)> within;
  std::function<Entities(Vec2 center, float radius, std::size_t count)> nearest;
};

/// What a handler has beside the world.
struct HandlerCalls {
  /// Refuses or throws, and does not return.
  std::function<void()> give_up;
  NearbyCalls nearby;
  Receipts& receipts;
};

/// Makes random calls on a world and on its model alike. Its choices depend only on the seed and on
/// the state of the world, so twins make the same calls.
class Script {
 public:
  Script(std::uint64_t seed, World& world, NaiveWorld& model, Referee& referee)
      : random_(seed), world_(world), model_(model), referee_(referee) {}

  /// May give up at any point, and lets some of the library's errors escape.
  void play_handler(const HandlerCalls& handler);
  /// Makes one change outside a transaction, where the fast paths are open.
  void play_write();
  void spawn_crates(std::size_t count);

 private:
  using Expected = std::optional<Error::Code>;
  /// The changes that wait for the end of a loop. Each returns whether a unique index allows it.
  struct LoopQueue {
    std::vector<std::function<bool()>> changes;
    /// Consecutive despawns apply together. These are the ones at the end of `changes`.
    std::shared_ptr<Entities> despawns;
    std::size_t spawns = 0;

    void push(std::function<bool()> change);
  };

  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  int any_value() { return below(value_count); }
  Slot any_component() { return static_cast<Slot>(below(component_count)); }
  Slot any_relation() { return one_in(2) ? likes : part_of; }
  /// Favours the entities that the script has used, some of which are dead.
  Entity any_entity();
  Entities some_entities(std::size_t most);

  /// Makes a call that should fail with `expected`, if that is set. Returns whether it succeeded.
  bool attempt(Expected expected, const std::function<void()>& call);
  [[nodiscard]] Expected unless_alive(const Entities& entities) const;
  [[nodiscard]] Expected set_error(Slot slot, const NaiveWorld::Writes& writes) const;
  [[nodiscard]] Expected spawn_error(Slot slot, const std::vector<int>& values,
                                     std::size_t reserved = 0) const;
  void note_spawn(Entity entity);
  [[nodiscard]] Patch patch_of(Slot slot, const std::vector<int>& values) const;
  void set_timer_for(Entity owner, Expected expected);

  // The steps.
  void spawn_one();
  void spawn_many();
  void spawn_bundles();
  void despawn_one();
  void despawn_many();
  void set_one();
  void set_several();
  void modify();
  void patch();
  void remove_one();
  void remove_many();
  void relate();
  void unrelate();
  void write_resource();
  void emit_event();
  void set_timer();
  void cancel_timer();
  void search_index();
  void select();
  void search_nearby();
  void loop();

  void change_in_loop(Entity entity, Slot looped, LoopQueue& queue);
  void set_in_loop(Entity entity, Slot slot, LoopQueue& queue);
  void swap_titles();
  void spawn_twins_in_loop(LoopQueue& queue);
  void spawn_in_loop(Slot slot, int value, LoopQueue& queue);

  std::mt19937_64 random_;
  World& world_;
  NaiveWorld& model_;
  Referee& referee_;
  const HandlerCalls* handler_ = nullptr;
  Entities used_;
};

}  // namespace orrery::test
