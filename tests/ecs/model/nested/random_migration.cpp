#include "model/nested/random_migration.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

namespace orrery::test {
namespace {

ShapeChange change_part(RandomTrees& random, const Shape& from);

/// The names trade their numbers, and one more name joins them.
ShapeChange change_enum(RandomTrees& random, const Shape& from) {
  Enum names = *from.enumeration();
  const std::size_t count = names.members.size();
  names.members.push_back({"added" + std::to_string(count), static_cast<std::int64_t>(10 + count)});
  for (Enum::Member& member : names.members) {
    std::swap(member.value, names.members[random.index(count + 1)].value);
  }
  std::map<std::uint64_t, std::uint64_t> numbers;
  for (std::size_t i = 0; i < count; ++i) {
    numbers[from.enumeration()->members[i].value] = names.members[i].value;
  }
  return {Shape::of_enum(random.chance(0.5F) ? from.type() : FieldType::i16, std::move(names)),
          [numbers](const Tree& tree) { return Tree{numbers.at(tree.bits)}; }};
}

ShapeChange change_scalar(RandomTrees& random, const Shape& from) {
  using enum FieldType;
  constexpr std::pair<FieldType, FieldType> widenings[] = {{i8, i32}, {i16, i64}, {i32, i64},
                                                           {u8, i16}, {u16, u32}, {u32, u64}};
  const auto keep = [](const Tree& tree) { return tree; };
  if (random.chance(0.5F)) return {from, keep};
  if (from.has_enums()) return change_enum(random, from);
  for (const auto& [narrow, wide] : widenings) {
    if (from.type() == narrow) return {wide, keep};
  }
  if (from.type() != f32) return {from, keep};
  return {f64, [](const Tree& tree) {
            const double wide = std::bit_cast<float>(static_cast<std::uint32_t>(tree.bits));
            return Tree{std::bit_cast<std::uint64_t>(wide)};
          }};
}

ShapeChange change_container(RandomTrees& random, const Shape& from) {
  const ShapeChange element = from.kind() == Shape::Kind::optional
                                  ? random_change(random, from.element())
                                  : change_part(random, from.element());
  const ShapeChange key = from.key() ? change_scalar(random, from.key()) : ShapeChange{};
  Shape to = Shape::list(element.to);
  if (from.key()) to = Shape::map(key.to, element.to);
  if (from.kind() == Shape::Kind::optional) to = Shape::optional(element.to);
  if (from.kind() == Shape::Kind::array && (!has_leaves(from) || random.chance(0.7F))) {
    to = Shape::array(element.to, from.length() + random.below(2));
  }
  return {to, [to, key, element](const Tree& tree) {
            Tree result;
            for (std::size_t i = 0; i < tree.parts.size(); ++i) {
              Tree part = element.convert(tree.parts[i]);
              if (to.key()) {
                put_entry(to, result, key.convert(tree.keys[i]), std::move(part));
              } else {
                result.parts.push_back(std::move(part));
              }
            }
            if (result.parts.size() < to.length())
              result.parts.push_back(default_tree(to.element()));
            return result;
          }};
}

ShapeChange change_struct(RandomTrees& random, const Shape& from) {
  std::vector<Field> members;
  std::vector<ShapeChange> changes;
  for (const Field& member : from.members()) {
    const ShapeChange& change = changes.emplace_back(change_part(random, member.shape));
    const Tree initial = change.convert(to_tree(member.shape, member.default_value));
    members.push_back({member.name, to_scalar(change.to, initial), change.to});
  }
  if (random.chance(0.4F)) members.push_back(random.member(members.size(), random.shape(1)));
  std::vector<std::size_t> sources(members.size());
  std::iota(sources.begin(), sources.end(), 0);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const std::size_t other = random.chance(0.3F) ? random.index(members.size()) : i;
    std::swap(members[i], members[other]);
    std::swap(sources[i], sources[other]);
  }
  const Shape to = Shape::structure(std::move(members));
  return {to, [to, changes, sources](const Tree& tree) {
            Tree result = default_tree(to);
            for (std::size_t i = 0; i < sources.size(); ++i) {
              if (sources[i] == changes.size()) continue;
              result.parts[i] = changes[sources[i]].convert(tree.parts[sources[i]]);
            }
            return result;
          }};
}

ShapeChange change_part(RandomTrees& random, const Shape& from) {
  ShapeChange change = random_change(random, from);
  if (from.kind() == Shape::Kind::optional || !has_leaves(from) || random.chance(0.85F))
    return change;
  return {Shape::optional(change.to),
          [change](const Tree& tree) { return Tree{.parts = {change.convert(tree)}}; }};
}

}  // namespace

ShapeChange random_change(RandomTrees& random, const Shape& root) {
  if (root.kind() == Shape::Kind::scalar) return change_scalar(random, root);
  return root.element() ? change_container(random, root) : change_struct(random, root);
}

}  // namespace orrery::test
