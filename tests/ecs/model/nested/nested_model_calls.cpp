// The operations of the nested model that are calls on a World.

#include <algorithm>

#include "model/nested/nested_model.hpp"

namespace orrery::test {
namespace {

/// Whether the call is refused as an invalid argument.
bool is_refused(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    if (error.code() != Error::Code::invalid_argument) throw;
    return true;
  }
  return false;
}

/// A write by path, with one value for the whole batch or one for each entity.
struct PathWrite {
  TreePath path;
  std::vector<Tree> values;

  [[nodiscard]] const Tree& value(std::size_t row) const { return values[row % values.size()]; }

  void add_to(Patch& patch) const {
    const Shape shape = path.shape();
    const FieldRef field = patch.type().field(path.text());
    if (values.size() == 1) return static_cast<void>(patch.set(field, to_scalar(shape, values[0])));
    Column column(shape.type(), values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      column.set(row, to_scalar(shape, values[row]));
    }
    patch.set(field, std::move(column));
  }
};

bool satisfies(const Scalar& held, Comparison::Op op, const Scalar& value) {
  const bool outcomes[] = {held == value, held != value,  (held < value),
                           held <= value, (held > value), held >= value};
  return outcomes[static_cast<std::size_t>(op)];
}

}  // namespace

void NestedModel::spawn_batch() {
  const TreeType* const type = pick_type(&TreeType::is_component);
  const bool many = type->shape.min_bytes() < 1000 && pool_.size() < 150 && random_.chance(0.3F);
  std::vector<Tree> values(1 + random_.below(many ? 150 : 3));
  for (Tree& value : values) value = random_.value(type->shape);
  std::set<Entities> spawned;
  apply_somewhere([&](Subject& on) { spawned.insert(on[type].spawn(on.world, values)); });
  expect(spawned.size() == 1, "the worlds gave different ids");
  for (std::size_t row = 0; row < values.size(); ++row) {
    add_entity(spawned.begin()->at(row));
    naive_.set({type, pool_.back()}, values[row]);
  }
  compare({type, pool_.back()});
}

void NestedModel::despawn_batch() {
  // Losing every Bag empties whole chunks.
  const Entities batch = random_.chance(0.15F) ? holders_of(types_[0]) : pick_batch(types_[0]);
  apply_somewhere([&](Subject& on) {
    batch.size() == 1 ? on.world.despawn(batch[0]) : on.world.despawn_many(batch);
  });
  for (const Entity entity : batch) naive_.despawn(entity);
}

void NestedModel::set_one() {
  const Place place = pick_place(pick_type([](const TreeType&) { return true; }));
  const Tree value = pick_value(place);
  apply_somewhere([&](Subject& on) { on[place.type].set(on.world, place, value); });
  naive_.set(place, value);
  compare(place);
}

void NestedModel::remove_one() {
  const Place place =
      pick_place(pick_type([](const TreeType& type) { return type.kind <= Kind::relation; }));
  apply_somewhere([&](Subject& on) { on[place.type].remove(on.world, place); });
  naive_.remove(place);
  compare(place);
}

void NestedModel::set_batch() {
  const TreeType* const type = pick_type(&TreeType::is_component);
  const Entities batch = pick_batch(type);
  std::vector<Tree> values;
  values.reserve(batch.size());
  for (const Entity entity : batch) values.push_back(pick_value({type, entity}));
  apply_somewhere([&](Subject& on) { on.world.set_many(batch, on[type].make_patch(values)); });
  for (std::size_t row = 0; row < batch.size(); ++row) naive_.set({type, batch[row]}, values[row]);
  compare({type, random_.one_of(batch)});
}

void NestedModel::remove_batch() {
  const TreeType* const type = pick_type(&TreeType::is_component);
  const Entities batch = pick_batch(types_[0]);
  apply_somewhere([&](Subject& on) { on.world.remove_many(batch, on[type].real); });
  for (const Entity entity : batch) naive_.remove({type, entity});
  compare({type, random_.one_of(batch)});
}

void NestedModel::write_paths() {
  const TreeType* const type =
      pick_type([](const TreeType& of) { return of.is_component() || of.kind == Kind::resource; });
  const Place first = pick_place(type);
  const Entities batch =
      first.entity && random_.chance(0.2F) ? pick_batch(type) : Entities{first.entity};
  std::vector<PathWrite> writes;
  std::set<std::string> fields;
  do {
    PathWrite write{pick_path({type, batch[0]}), {}};
    // A write of a whole field replaces the patch's earlier ones, even those that do not fit.
    const FieldRef field = (*subjects_[0])[type].real.field(write.path.text());
    if (!fields.insert(field.field().name).second && field.path.empty()) continue;
    write.values.resize(random_.chance(0.5F) ? 1 : batch.size());
    for (Tree& value : write.values) value = random_.value(write.path.shape());
    writes.push_back(std::move(write));
  } while (random_.chance(0.4F));

  std::vector<Tree> results;
  bool fits = true;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    Tree& result = results.emplace_back(naive_.get({type, batch[row]}));
    for (const PathWrite& write : writes) fits = write.path.write(result, write.value(row)) && fits;
  }
  apply([&](Subject& on) {
    Patch patch(on[type].real);
    for (const PathWrite& write : writes) write.add_to(patch);
    const bool refused = is_refused(
        [&] { first.entity ? on.world.set_many(batch, patch) : on.world.set_resource(patch); });
    expect(refused != fits, type->name + '.' + writes[0].path.text() + " has the wrong outcome");
  });
  for (std::size_t row = 0; fits && row < batch.size(); ++row) {
    naive_.set({type, batch[row]}, results[row]);
  }
  compare({type, random_.one_of(batch)});
}

void NestedModel::read_path() {
  const TreeType* const type = pick_type(&TreeType::is_component);
  const Entities holders = holders_of(type);
  if (holders.empty()) return;
  const TreePath path = pick_path({type, random_.one_of(holders)});
  const Shape shape = path.shape();
  const std::string name = type->name + '.' + path.text();
  for (const auto& subject : subjects_) {
    const FieldRef field = subject->world.field(name);
    const Column column = subject->world.gather(holders, field);
    for (std::size_t row = 0; row < holders.size(); ++row) {
      const Tree wanted = path.read(naive_.values.at({type, holders[row]}));
      expect_equal(shape, to_tree(shape, column.at(row)), wanted, name);
    }
    expect(to_tree(shape, subject->world.get(holders[0], *field.type).get(path.text())) ==
               to_tree(shape, column.at(0)),
           name + " differs in a Value");
  }
}

void NestedModel::select_by_path() {
  const TreeType* const type = pick_type(&TreeType::is_component);
  const Place sample = pick_place(type);
  const TreePath path = pick_path(sample);
  const Shape shape = path.shape();
  const Tree value = random_.chance(0.6F) ? path.read(naive_.get(sample)) : random_.value(shape);
  const bool bare = shape.kind() == Shape::Kind::optional && !value.parts.empty() &&
                    shape.element().kind() == Shape::Kind::scalar;
  const auto operand = [&](const Tree& tree) {
    return bare ? to_scalar(shape.element(), tree.parts[0]) : to_scalar(shape, tree);
  };
  const Scalar given = operand(value);
  const auto op =
      static_cast<Comparison::Op>(random_.below(type_of(given) == FieldType::compound ? 2 : 6));

  Entities wanted = holders_of(type);
  std::erase_if(wanted, [&](Entity entity) {
    const Tree held = path.read(naive_.values.at({type, entity}));
    return (bare && held.parts.empty()) || !satisfies(operand(held), op, given);
  });
  const std::string name = type->name + '.' + path.text();
  for (const auto& subject : subjects_) {
    Entities found = subject->world.select({.where = {{subject->world.field(name), op, given}}});
    std::ranges::sort(found);
    expect(found == wanted, "a comparison of " + name + " matches other entities");
  }
}

}  // namespace orrery::test
