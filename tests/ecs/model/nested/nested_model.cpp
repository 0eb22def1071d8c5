#include "model/nested/nested_model.hpp"

#include <algorithm>

#include <orrery/host/checksum.hpp>
#include <orrery/host/image.hpp>

namespace orrery::test {
namespace {

constexpr Subject::Options subject_options[] = {
    {.name = "the plain world", .checksummed = true},
    {.name = "the restored world", .workers = 3, .checksummed = true},
    {.name = "the world of twins", .twins = true},
    {.name = "the unwatched world", .watched = false}};

/// Values of such a type are slow to compare, so few entities get one.
bool is_large(const TreeType& type) { return type.shape.min_bytes() > 1000; }

template <class Set>
std::string first_difference(const Set& found, const Set& wanted) {
  const auto [a, b] = std::ranges::mismatch(found, wanted);
  return (a == found.end() ? "nothing" : *a) + " in place of " +
         (b == wanted.end() ? "nothing" : *b);
}

}  // namespace

NestedModel::NestedModel(std::uint64_t seed) : random_(seed) {
  using enum Kind;
  for (const Kind kind :
       {component, component, component, sparse_component, relation, relation, resource, event}) {
    const bool cascade = kind == relation && random_types_.back().kind == relation;
    random_types_.push_back(
        {"Random" + std::to_string(random_types_.size()), kind, random_.root(), cascade});
  }
  for (const NativeType& type : native_types()) types_.push_back(&type.model);
  for (const TreeType& type : random_types_) types_.push_back(&type);
  for (const Subject::Options& options : subject_options) {
    subjects_.push_back(std::make_unique<Subject>(options, random_types_, script_));
    subjects_.back()->app.start();
    subjects_.back()->world.spawn(Anchor{});
  }
}

void NestedModel::play_round() {
  using Operation = void (NestedModel::*)();
  constexpr std::pair<Operation, int> weights[] = {
      {&NestedModel::spawn_batch, 8},    {&NestedModel::despawn_batch, 4},
      {&NestedModel::set_one, 25},       {&NestedModel::remove_one, 8},
      {&NestedModel::set_batch, 5},      {&NestedModel::remove_batch, 4},
      {&NestedModel::write_paths, 22},   {&NestedModel::read_path, 7},
      {&NestedModel::select_by_path, 7}, {&NestedModel::play_tick, 9},
      {&NestedModel::restore, 1}};
  std::erase_if(pool_, [&](Entity entity) { return !naive_.entities.contains(entity); });
  random_.entities = {0};
  for (int i = 0; i < 3 && !pool_.empty(); ++i)
    random_.entities.push_back(random_.one_of(pool_).id());

  const auto* chosen = weights;
  int roll = pool_.empty() ? 0 : static_cast<int>(random_.below(100));
  while ((roll -= chosen->second) >= 0) ++chosen;
  (this->*chosen->first)();
  compare_reports();
}

void NestedModel::apply(const Change& change) {
  std::set<std::uint64_t> checksums;
  for (const auto& subject : subjects_) {
    if (subject->options.checksummed) {
      checksums.insert(host::checksum_of_changes(subject->app, [&] { change(*subject); }).total);
    } else {
      change(*subject);
    }
    expect(subject->failures.empty(), subject->failures);
  }
  expect(checksums.size() == 1, "the checksums of a change differ");
}

/// Makes the change at once, in a loop or in an observer, all of which must end alike.
void NestedModel::apply_somewhere(const Change& change) {
  const std::uint32_t roll = random_.below(5);
  if (roll > 1) return apply(change);
  if (roll == 1) return apply([&](Subject& on) { on.in_loop([&] { change(on); }); });
  apply([&](Subject& on) { on.in_observer([&] { change(on); }); });
  if (random_.chance(0.1F)) restore();
  apply([](Subject& on) { on.world.flush(); });
}

void NestedModel::restore() {
  host::Image image;
  host::save_image(subjects_[1]->app, {}, image);
  auto restored = std::make_unique<Subject>(subject_options[1], random_types_, script_);
  const auto open = [&] { return host::stream_of(image.bytes()); };
  for (const std::string& note : host::restore_image(restored->app, open).notes) {
    expect(false, "a restore noted: " + note);
  }
  restored->app.start();
  restored->notices = std::move(subjects_[1]->notices);
  subjects_[1] = std::move(restored);
  compare_hashes();
}

void NestedModel::compare(const Place& place) {
  if (place.type->is_event() || !naive_.reaches(place)) return;
  const bool held = naive_.values.contains(place) || place.type->kind == Kind::resource;
  const Tree wanted = naive_.get(place);
  for (const auto& subject : subjects_) {
    const TypeAccess& access = (*subject)[place.type];
    const World& world = subject->world;
    const std::string what = place.name() + " in " + subject->options.name;
    if (place.entity) {
      const bool found = place.target
                             ? world.relation(place.entity, place.target, access.real).has_value()
                             : world.has(place.entity, access.real);
      expect(found == held, what + (held ? " is missing" : " is left over"));
    }
    if (!held) continue;
    // The untyped calls read native structs too.
    const Tree found =
        random_.chance(0.5F) ? access.get(world, place) : access.TypeAccess::get(world, place);
    expect_equal(place.type->shape, found, wanted, what);
  }
}

void NestedModel::compare_reports() {
  for (const auto& subject : subjects_) {
    const std::string name = subject->options.name;
    expect(subject->world.size() == naive_.entities.size() + 1, name + " has other entities");
    if (subject->options.watched && subject->notices != naive_.notices) {
      expect(false, name + " notified " + first_difference(subject->notices, naive_.notices));
    }
    subject->notices.clear();
  }
  naive_.notices.clear();
}

void NestedModel::compare_hashes() {
  const std::uint64_t hash = subjects_[0]->world.hash();
  for (const auto& subject : std::span(subjects_).subspan(1)) {
    expect(subject->world.hash() == hash, std::string(subject->options.name) + " has another hash");
  }
  expect(host::checksum_of_world(subjects_[0]->app) == host::checksum_of_world(subjects_[1]->app),
         "the checksums of the worlds differ");
}

void NestedModel::compare_everything() {
  restore();
  for (const auto& [place, value] : naive_.values) compare(place);
  for (const TreeType* type : types_) {
    if (type->kind > Kind::relation) continue;
    for (const auto& subject : subjects_) {
      Entities found = subject->world.select({{{&(*subject)[type].real}}});
      std::ranges::sort(found);
      expect(found == holders_of(type), "other entities have " + type->name);
    }
  }
}

const TreeType* NestedModel::pick_type(const TypeFilter& filter) {
  while (true) {
    // Bag comes often, so that its archetypes grow past a chunk.
    const TreeType* const type = random_.chance(0.15F) ? types_[0] : random_.one_of(types_);
    if (filter(*type) && (!is_large(*type) || random_.chance(0.3F))) return type;
  }
}

Place NestedModel::pick_place(const TreeType* type) {
  if (type->kind > Kind::relation) return {type};
  const std::vector<Place> held = naive_.places_of(type);
  if (!held.empty() && random_.chance(0.5F)) return random_.one_of(held);
  return {type, random_.one_of(pool_), type->is_component() ? Entity{} : random_.one_of(pool_)};
}

/// Picks entities that were spawned one after another, of which none occurs twice.
NestedModel::Entities NestedModel::pick_batch(const TreeType* type) {
  const std::size_t most = is_large(*type) ? 2 : random_.chance(0.15F) ? 80 : 6;
  const std::size_t count = 1 + random_.index(std::min(most, pool_.size()));
  const auto first = std::span(pool_).subspan(random_.index(pool_.size() - count + 1), count);
  Entities batch(first.begin(), first.end());
  if (random_.chance(0.5F)) std::swap(batch.front(), batch[random_.index(count)]);
  return batch;
}

NestedModel::Entities NestedModel::holders_of(const TreeType* type) const {
  Entities holders;
  for (const Place& place : naive_.places_of(type)) {
    if (holders.empty() || holders.back() != place.entity) holders.push_back(place.entity);
  }
  return holders;
}

/// Often picks the value that is there, or one that differs from it in one part.
Tree NestedModel::pick_value(const Place& place) {
  if (random_.chance(0.5F)) return random_.value(place.type->shape);
  Tree value = naive_.get(place);
  const TreePath path = pick_path(place);
  if (random_.chance(0.7F)) static_cast<void>(path.write(value, random_.value(path.shape())));
  return value;
}

TreePath NestedModel::pick_path(const Place& place) {
  return random_.path(random_.one_of((*subjects_[0])[place.type].fields), naive_.get(place));
}

void NestedModel::add_entity(Entity entity) {
  expect(naive_.entities.insert(entity).second, "an entity was spawned twice");
  pool_.push_back(entity);
}

}  // namespace orrery::test
