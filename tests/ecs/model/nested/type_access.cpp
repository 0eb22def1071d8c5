#include "model/nested/type_access.hpp"

#include <stdexcept>

#include "model/nested/native_types.hpp"

namespace orrery::test {
namespace {

template <class T, Kind K>
class NativeAccess final : public TypeAccess {
  static constexpr bool is_component = K <= Kind::sparse_component;

 public:
  using TypeAccess::TypeAccess;

  std::vector<Entity> spawn(World& world, std::span<const Tree> trees) const override {
    if constexpr (is_component) {
      if (trees.size() == 1) return {world.spawn(value_of<T>(trees[0]))};
      return world.spawn_many(trees.size(), [&](std::size_t k) { return value_of<T>(trees[k]); });
    }
    return {};
  }

  [[nodiscard]] Tree get(const World& world, const Place& place) const override {
    if constexpr (is_component) return tree_of(world.get<T>(place.entity));
    if constexpr (K == Kind::resource) return tree_of(world.resource<T>());
    if constexpr (K == Kind::relation) {
      return tree_of(world.relation<T>(place.entity, place.target).value());
    }
    return {};
  }

  void set(World& world, const Place& place, const Tree& tree) const override {
    if constexpr (is_component) world.set(place.entity, value_of<T>(tree));
    if constexpr (K == Kind::relation) world.relate(place.entity, place.target, value_of<T>(tree));
    if constexpr (K == Kind::resource) world.resource<T>() = value_of<T>(tree);
    if constexpr (K == Kind::input) world.emit(value_of<T>(tree));
  }

  void remove(World& world, const Place& place) const override {
    if constexpr (is_component) world.remove<T>(place.entity);
    if constexpr (K == Kind::relation) world.unrelate<T>(place.entity, place.target);
  }

  [[nodiscard]] Entity spawn(Commands commands, Born born, const Tree& tree) const override {
    if constexpr (is_component) return commands.spawn(born, value_of<T>(tree));
    return {};
  }

  void set(Commands commands, const Place& place, const Tree& tree) const override {
    if constexpr (is_component) commands.set(place.entity, value_of<T>(tree));
    if constexpr (K == Kind::relation) {
      commands.relate(place.entity, place.target, value_of<T>(tree));
    }
  }

  void remove(Commands commands, const Place& place) const override {
    if constexpr (is_component) commands.remove<T>(place.entity);
    if constexpr (K == Kind::relation) commands.unrelate<T>(place.entity, place.target);
  }

  void edit_rows(SystemBuilder system, const Script& script) const override {
    if constexpr (is_component || K == Kind::resource) {
      system.each([this, &script](Entity entity, T& value, Commands commands) {
        edit(find_edit(script, entity, false), value, commands);
      });
    }
  }

  void edit_chunks(SystemBuilder system, const Script& script) const override {
    if constexpr (detail::StoredWhole<T>) {
      system.each_chunk([this, &script](Rows rows, Columns<T> columns, Commands commands) {
        for (std::size_t row = 0; row < rows.size(); ++row) {
          const Script::Edit* const found = find_edit(script, rows.entities()[row], true);
          if (found != nullptr) edit(found, columns.rows()[row], commands);
        }
      });
    } else {
      TypeAccess::edit_chunks(system, script);
    }
  }

 private:
  void edit(const Script::Edit* edit, T& value, Commands commands) const {
    if (edit == nullptr) return;
    expect_equal(model.shape, tree_of(value), edit->before, "a system's " + model.name);
    value = value_of<T>(edit->after.finish(model.shape, commands));
    if (edit->throws) throw std::runtime_error(scripted_throw);
  }
};

template <class T, Kind K>
NativeType describe(const char* name, bool undoes) {
  return {{name, K, shape_of<T>(), K == Kind::relation},
          undoes,
          [](const NativeType& type, World& world) -> std::unique_ptr<TypeAccess> {
            return std::make_unique<NativeAccess<T, K>>(type.model, world.type<T>(), type.undoes);
          }};
}

}  // namespace

const std::vector<NativeType>& native_types() {
  static const std::vector<NativeType> types{describe<Bag, Kind::component>("Bag", false),
                                             describe<Plot, Kind::component>("Plot", true),
                                             describe<Hint, Kind::component>("Hint", false),
                                             describe<Terrain, Kind::component>("Terrain", false),
                                             describe<Spot, Kind::component>("Spot", true),
                                             describe<Lanes, Kind::component>("Lanes", true),
                                             describe<Diary, Kind::sparse_component>("Diary", true),
                                             describe<Atlas, Kind::resource>("Atlas", false),
                                             describe<Route, Kind::relation>("Route", false),
                                             describe<Order, Kind::input>("Order", false)};
  return types;
}

TypeAccess::TypeAccess(const TreeType& model_type, const Type& real_type, bool undoes)
    : model(model_type), real(real_type), undoes_(undoes) {
  for (const Field& field : real.fields()) fields.emplace_back(model.shape, field.name);
}

Tree TypeAccess::assemble(const std::function<Scalar(std::size_t)>& field) const {
  Tree tree = default_tree(model.shape);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    *const_cast<Tree*>(fields[i].find(tree)) = to_tree(fields[i].target(), field(i));
  }
  return tree;
}

Value TypeAccess::make_value(const Tree& tree) const {
  Value value(real);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    value.set(i, to_scalar(fields[i].target(), *fields[i].find(tree)));
  }
  return value;
}

Patch TypeAccess::make_patch(std::span<const Tree> trees) const {
  Patch patch(real);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    Column column(fields[i].target().type(), trees.size());
    for (std::size_t row = 0; row < trees.size(); ++row) {
      column.set(row, to_scalar(fields[i].target(), *fields[i].find(trees[row])));
    }
    patch.set(i, std::move(column));
  }
  return patch;
}

std::vector<Entity> TypeAccess::spawn(World& world, std::span<const Tree> trees) const {
  const Patch patch = make_patch(trees);
  return world.spawn_many(trees.size(), {&patch, 1});
}

Tree TypeAccess::get(const World& world, const Place& place) const {
  const Value value = model.is_component() ? world.get(place.entity, real)
                      : place.target ? world.relation(place.entity, place.target, real).value()
                                     : world.resource(real);
  return assemble([&](std::size_t field) { return value.get(field); });
}

void TypeAccess::set(World& world, const Place& place, const Tree& tree) const {
  const Value value = make_value(tree);
  if (model.is_component()) world.set_many({&place.entity, 1}, Patch(value));
  if (model.kind == Kind::relation) world.relate(place.entity, place.target, value);
  if (model.kind == Kind::resource) world.set_resource(Patch(value));
  if (model.is_event()) world.emit(value);
}

void TypeAccess::remove(World& world, const Place& place) const {
  place.target ? world.unrelate(place.entity, place.target, real)
               : world.remove_many({&place.entity, 1}, real);
}

Entity TypeAccess::spawn(Commands commands, Born born, const Tree& tree) const {
  const Entity entity = commands.spawn(born);
  commands.set(entity, make_value(tree));
  return entity;
}

void TypeAccess::set(Commands commands, const Place& place, const Tree& tree) const {
  commands.set(place.entity, make_value(tree));
}

void TypeAccess::remove(Commands commands, const Place& place) const {
  commands.remove(place.entity, real);
}

void TypeAccess::edit_rows(SystemBuilder system, const Script& script) const {
  edit_by_name(system, script, false);
}

void TypeAccess::edit_chunks(SystemBuilder system, const Script& script) const {
  edit_by_name(system, script, true);
}

const Script::Edit* TypeAccess::find_edit(const Script& script, Entity entity,
                                          bool by_chunk) const {
  if (script.by_chunk.contains(&model) != by_chunk) return nullptr;
  const auto found = script.edits.find({&model, model.is_component() ? entity : Entity{}});
  return found == script.edits.end() ? nullptr : &found->second;
}

// A throw would end the whole chunk, so this only acts out what a throw in `each` leaves behind.
void TypeAccess::edit_by_name(SystemBuilder& system, const Script& script, bool by_chunk) const {
  system.writes(model.name).each_chunk([this, &script, by_chunk](Rows rows, Commands commands) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Script::Edit* const edit = find_edit(script, rows.entities()[row], by_chunk);
      if (edit == nullptr) continue;
      const Tree before = assemble([&](std::size_t field) {
        return rows.get(model.name + '.' + fields[field].text(), row);
      });
      expect_equal(model.shape, before, edit->before, "a chunk's " + model.name);
      const Tree after = edit->after.finish(model.shape, commands);
      if (!edit->throws || !undoes_) write_row(rows, row, after, by_chunk);
    }
  });
}

void TypeAccess::write_row(const Rows& rows, std::size_t row, const Tree& tree,
                           bool by_span) const {
  for (const TreePath& field : fields) {
    const std::string name = model.name + '.' + field.text();
    const Scalar value = to_scalar(field.target(), *field.find(tree));
    const auto write = [&]<class V>(const V& held) {
      if constexpr (std::is_trivially_copyable_v<V>) {
        if (by_span) return static_cast<void>(rows.write<V>(name)[row] = held);
      }
      rows.set(name, row, value);
    };
    std::visit(write, value);
  }
}

}  // namespace orrery::test
