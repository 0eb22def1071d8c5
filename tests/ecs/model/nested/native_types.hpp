// The structs of the nested model test, and their conversion to and from trees.
#pragma once

#include <array>
#include <cstring>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include <orrery/reflect.hpp>

#include "model/nested/tree.hpp"

/// Lists a struct's members for the conversions below, which so need none of the library's
/// reflection.
#define TREE_MEMBERS(...)                                \
  auto members() { return std::tie(__VA_ARGS__); }       \
  auto members() const { return std::tie(__VA_ARGS__); } \
  static constexpr const char* member_names = #__VA_ARGS__

namespace orrery::test {

enum class Colour : std::int8_t { black = -1, red, green };

struct Slot {
  Colour colour = Colour::green;
  std::string label = "a default that is too long to fit in place";
  std::uint16_t count = 1;
  std::optional<Entity> maker;
  TREE_MEMBERS(colour, label, count, maker);
};
ORRERY_STRUCT(Slot, colour, label, count, maker);

struct Padded {
  std::uint8_t kind = 3;
  double height = 0;
  Entity owner;
  bool lit = false;
  TREE_MEMBERS(kind, height, owner, lit);
};
ORRERY_STRUCT(Padded, kind, height, owner, lit);

struct Bag {
  std::int16_t weight = 0;
  std::vector<Slot> slots;
  std::map<std::string, std::vector<bool>> flags{{"seen", {true, false}}};
  std::map<Entity, std::int32_t> debts;
  Slot hand;
  TREE_MEMBERS(weight, slots, flags, debts, hand);
};
ORRERY_COMPONENT(Bag, weight, slots, flags, debts, hand);

/// Plain, and stored whole for the size of its array.
struct Plot {
  std::array<Padded, 3> cells{};
  TREE_MEMBERS(cells);
};
ORRERY_COMPONENT(Plot, cells);

/// Owns no memory, but has no fixed size when it is packed.
struct Hint {
  std::uint8_t level = 0;
  std::optional<Padded> cell;
  TREE_MEMBERS(level, cell);
};
ORRERY_COMPONENT(Hint, level, cell);

struct Terrain {
  std::uint8_t level = 0;
  std::array<std::array<std::uint16_t, 33>, 32> tiles{};
  TREE_MEMBERS(level, tiles);
};
ORRERY_COMPONENT(Terrain, level, tiles);

// These two overrule the library, so each has the layout that its run-time twin lacks.

struct Spot {
  Padded cell;
  TREE_MEMBERS(cell);
};
ORRERY_COMPONENT(Spot, cell);
ORRERY_STORED_WHOLE(Spot);

struct Lanes {
  std::array<std::int16_t, 10> speeds{};
  Entity leader;
  TREE_MEMBERS(speeds, leader);
};
ORRERY_COMPONENT(Lanes, speeds, leader);
ORRERY_STORED_BY_FIELD(Lanes);

struct Diary {
  std::map<Entity, std::map<Colour, std::optional<std::string>>> notes;
  Bytes seal;
  std::array<std::vector<Padded>, 2> pages;
  TREE_MEMBERS(notes, seal, pages);
};
ORRERY_SPARSE_COMPONENT(Diary, notes, seal, pages);

struct Route {
  std::vector<std::vector<Entity>> legs;
  std::optional<std::map<bool, float>> tolls;
  TREE_MEMBERS(legs, tolls);
};
ORRERY_CASCADING_RELATION(Route, legs, tolls);

struct Atlas {
  std::map<std::int64_t, Slot> chests;
  std::array<std::optional<std::string>, 1025> names;
  TREE_MEMBERS(chests, names);
};
ORRERY_RESOURCE(Atlas, chests, names);

struct Offer {
  std::map<Entity, std::vector<Slot>> goods;
  TREE_MEMBERS(goods);
};
ORRERY_STRUCT(Offer, goods);

struct Order {
  using Reply = Offer;

  std::vector<std::optional<Slot>> wanted;
  std::map<Entity, Entity> couriers;
  TREE_MEMBERS(wanted, couriers);
};
ORRERY_INPUT(Order, wanted, couriers);

template <class T>
concept TreeLeaf = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Entity>;
template <class T>
concept TreeText = std::is_same_v<T, std::string> || std::is_same_v<T, Bytes>;
template <class T>
concept TreeStruct = requires { T::member_names; };
template <class T>
concept TreeMap = requires { typename T::mapped_type; };
template <class T>
concept TreeOptional = requires(T value) { value.has_value(); };
template <class T>
concept TreeList = requires(T value) { value.capacity(); };

template <class T>
Tree tree_of(const T& value) {
  Tree tree;
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    tree.bits = static_cast<std::uint64_t>(value);
  } else if constexpr (TreeLeaf<T>) {
    std::memcpy(&tree.bits, &value, sizeof(T));
  } else if constexpr (TreeText<T>) {
    for (const auto byte : value) tree.text += static_cast<char>(byte);
  } else if constexpr (TreeStruct<T>) {
    std::apply([&](const auto&... part) { tree.parts = {tree_of(part)...}; }, value.members());
  } else if constexpr (TreeMap<T>) {
    for (const auto& [key, part] : value) {
      tree.keys.push_back(tree_of(key));
      tree.parts.push_back(tree_of(part));
    }
  } else if constexpr (TreeOptional<T>) {
    if (value) tree.parts.push_back(tree_of(*value));
  } else {
    for (const auto& part : value) tree.parts.push_back(tree_of<typename T::value_type>(part));
  }
  return tree;
}

template <class T>
T value_of(const Tree& tree) {
  T value{};
  if constexpr (TreeLeaf<T>) {
    std::memcpy(static_cast<void*>(&value), &tree.bits, sizeof(T));
  } else if constexpr (TreeText<T>) {
    for (const char byte : tree.text) value.push_back(static_cast<typename T::value_type>(byte));
  } else if constexpr (TreeStruct<T>) {
    auto next = tree.parts.begin();
    std::apply([&]<class... M>(M&... part) { ((part = value_of<M>(*next++)), ...); },
               value.members());
  } else if constexpr (TreeMap<T>) {
    for (std::size_t i = 0; i < tree.parts.size(); ++i) {
      value[value_of<typename T::key_type>(tree.keys[i])] =
          value_of<typename T::mapped_type>(tree.parts[i]);
    }
  } else if constexpr (TreeOptional<T>) {
    if (!tree.parts.empty()) value = value_of<typename T::value_type>(tree.parts[0]);
  } else {
    if constexpr (TreeList<T>) value.resize(tree.parts.size());
    for (std::size_t i = 0; i < tree.parts.size(); ++i) {
      value[i] = value_of<typename T::value_type>(tree.parts[i]);
    }
  }
  return value;
}

template <class T>
Shape shape_of();

template <class... M>
Shape shape_of_members(std::string names, const M&... defaults) {
  std::erase(names, ',');
  std::istringstream in(names);
  std::vector<Field> members{{{}, to_scalar(shape_of<M>(), tree_of(defaults)), shape_of<M>()}...};
  for (Field& member : members) in >> member.name;
  return Shape::structure(std::move(members));
}

template <class T>
Shape shape_of() {
  if constexpr (std::is_same_v<T, Colour>) {
    return Shape::of_enum(
        FieldType::i8, {"Colour", Enum::Kind::closed, {{"black", -1}, {"red", 0}, {"green", 1}}});
  } else if constexpr (TreeLeaf<T> || TreeText<T>) {
    return type_of(T{});
  } else if constexpr (TreeStruct<T>) {
    const T defaults{};
    return std::apply(
        [](const auto&... part) { return shape_of_members(T::member_names, part...); },
        defaults.members());
  } else if constexpr (TreeMap<T>) {
    return Shape::map(shape_of<typename T::key_type>(), shape_of<typename T::mapped_type>());
  } else if constexpr (TreeOptional<T>) {
    return Shape::optional(shape_of<typename T::value_type>());
  } else if constexpr (TreeList<T>) {
    return Shape::list(shape_of<typename T::value_type>());
  } else {
    return Shape::array(shape_of<typename T::value_type>(), std::tuple_size_v<T>);
  }
}

}  // namespace orrery::test
