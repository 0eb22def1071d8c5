#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "model/nested/random_trees.hpp"
#include "model/nested/subject.hpp"

namespace orrery::test {

/// Applies random operations on nested values to a naive world and to several real ones, which
/// differ in their workers, layouts and paths through the library. Throws at any disagreement.
class NestedModel {
 public:
  explicit NestedModel(std::uint64_t seed);

  void play_round();
  void compare_everything();

 private:
  using Change = std::function<void(Subject&)>;
  using TypeFilter = std::function<bool(const TreeType&)>;
  using Entities = std::vector<Entity>;

  // In nested_model.cpp.
  void apply(const Change& change);
  void apply_somewhere(const Change& change);
  void restore();
  void compare(const Place& place);
  void compare_reports();
  void compare_hashes();
  [[nodiscard]] const TreeType* pick_type(const TypeFilter& filter);
  [[nodiscard]] Place pick_place(const TreeType* type);
  [[nodiscard]] Entities pick_batch(const TreeType* type);
  [[nodiscard]] Entities holders_of(const TreeType* type) const;
  [[nodiscard]] Tree pick_value(const Place& place);
  [[nodiscard]] TreePath pick_path(const Place& place);
  void add_entity(Entity entity);

  // In nested_model_calls.cpp.
  void spawn_batch();
  void despawn_batch();
  void set_one();
  void remove_one();
  void set_batch();
  void remove_batch();
  void write_paths();
  void read_path();
  void select_by_path();

  // In nested_model_ticks.cpp.
  void play_tick();
  [[nodiscard]] Draft draft(const Shape& shape, bool spawns);
  void script_edits();
  void script_commands();
  void play_script_naively(const Births& births);
  void compare_changes();

  RandomTrees random_;
  std::vector<TreeType> random_types_;
  std::vector<const TreeType*> types_;
  NaiveTrees naive_;
  Script script_;
  std::vector<std::unique_ptr<Subject>> subjects_;
  /// The living entities but the anchor, and those that died since the last round began.
  Entities pool_;
  std::uint64_t next_stand_in_ = first_stand_in;
};

}  // namespace orrery::test
