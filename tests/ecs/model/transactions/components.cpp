#include "model/transactions/components.hpp"

namespace orrery::test {
namespace {

constexpr std::string_view text_prefix = "a text that owns memory: ";

template <class T>
void each_in_place(World& world, const std::function<int(Entity, int)>& body) {
  if constexpr (std::is_empty_v<T>) {
    world.query().with<T>().each([&](Entity entity) { body(entity, 0); });
  } else {
    world.query().each([&](Entity entity, T& held) { held = T::of(body(entity, held.value())); });
  }
}

template <class T>
void observe_changes(World& world, const ChangeObserver& added, const ChangeObserver& removed) {
  const auto typed = [](const ChangeObserver& observer) {
    return [observer](World& observed, const Change<T>& change) {
      observer(observed, {change.entity, {}, change.cause, change.value.value()});
    };
  };
  world.on_add<T>("added", typed(added));
  world.on_remove<T>("removed", typed(removed));
}

template <class T>
constexpr ComponentCalls calls_for{
    .value =
        [](const World& world, int value) {
          const T record = T::of(value);
          return Value(world.type<T>(), &record);
        },
    .get = [](const World& world, Entity entity) -> std::optional<int> {
      const std::optional<T> held = world.try_get<T>(entity);
      return held ? std::optional(held->value()) : std::nullopt;
    },
    .spawn = [](World& world, int value) { return world.spawn(T::of(value)); },
    .spawn_many =
        [](World& world, const std::vector<int>& values) {
          return world.spawn_many(values.size(), [&](std::size_t k) { return T::of(values[k]); });
        },
    .set = [](World& world, Entity entity, int value) { world.set(entity, T::of(value)); },
    .set_with_others =
        [](World& world, Entity entity, int value) {
          world.set(entity, Gold::of(value), Buff::of(value), T::of(value));
        },
    .modify =
        [](World& world, Entity entity, const std::function<int(int)>& change) {
          world.modify<T>(entity, [&](T& held) { held = T::of(change(held.value())); });
        },
    .remove = [](World& world, Entity entity) { world.remove<T>(entity); },
    .each = each_in_place<T>,
    .observe = observe_changes<T>};

template <class T, auto Member, Slot Indexed>
constexpr IndexCalls index_calls_for{
    .slot = Indexed,
    .add = [](App& app) { is_unique(Indexed) ? app.unique_index<Member>() : app.index<Member>(); },
    .find = [](const World& world, int value) { return world.find<Member>(T::of(value).*Member); },
    .range =
        [](const World& world, int low, int high, std::size_t limit) {
          return world.range<Member>(T::of(low).*Member, T::of(high).*Member, limit);
        },
    .top = [](const World& world, std::size_t count) { return world.top<Member>(count); },
    .bottom = [](const World& world, std::size_t count) { return world.bottom<Member>(count); }};

}  // namespace

std::string text_of(int value) {
  return value == 0 ? "" : std::string(text_prefix) + static_cast<char>('0' + value);
}

int value_of(const std::string& text) {
  if (text.empty()) return 0;
  return text.size() == text_prefix.size() + 1 ? text.back() - '0' : -1;
}

const Type& type_of(const World& world, Slot slot) {
  static constexpr std::array names{"Score", "Gold", "Spot",  "Name",  "Bag",   "Cargo",
                                    "Flag",  "Buff", "Title", "Likes", "PartOf"};
  return world.type(names.at(slot));
}

const ComponentCalls& calls_of(Slot slot) {
  static constexpr std::array calls{calls_for<Score>, calls_for<Gold>, calls_for<Spot>,
                                    calls_for<Name>,  calls_for<Bag>,  calls_for<Cargo>,
                                    calls_for<Flag>,  calls_for<Buff>, calls_for<Title>};
  return calls.at(slot);
}

const std::array<IndexCalls, 5>& index_calls() {
  static constexpr std::array calls{
      index_calls_for<Score, &Score::points, score>, index_calls_for<Name, &Name::text, name>,
      index_calls_for<Bag, &Bag::weight, bag>, index_calls_for<Buff, &Buff::level, buff>,
      index_calls_for<Title, &Title::text, title>};
  return calls;
}

}  // namespace orrery::test
