#include "model/nested/random_trees.hpp"

#include <bit>
#include <utility>

namespace orrery::test {
namespace {

constexpr const char* sample_texts[] = {
    "", "a", "7", "x.y\\", "\xC3\xA9t\xC3\xA9", "so long that a string must allocate for it"};

constexpr double sample_reals[] = {0, -0.0, 1.5, -3e9, 0.1, 1e-40};

/// Each is cut to the integer's width. The last two give its greatest signed value and its lowest.
constexpr std::uint64_t sample_integers[] = {
    0, 1, 2, ~std::uint64_t{0}, ~std::uint64_t{0} >> 1, std::uint64_t{1} << 63};

}  // namespace

Shape RandomTrees::scalar_shape(bool is_key) {
  using enum FieldType;
  constexpr FieldType keys[] = {boolean, i8, i32, i64, u16, u64, entity, entity, string, string};
  constexpr FieldType others[] = {i16, u8, u32, f32, f64, bytes};
  if (chance(0.15F)) {
    return Shape::of_enum(chance(0.5F) ? i8 : i32,
                          {"Mood", Enum::Kind::closed, {{"calm", 0}, {"sad", -2}, {"glad", 5}}});
  }
  return is_key || chance(0.6F) ? one_of(keys) : one_of(others);
}

Field RandomTrees::member(std::size_t number, const Shape& shape) {
  const std::vector<std::uint64_t> usual = std::exchange(entities, {0});
  const Tree initial = chance(0.4F) ? value(shape) : default_tree(shape);
  entities = usual;
  return {"m" + std::to_string(number), to_scalar(shape, initial), shape};
}

Shape RandomTrees::shape(unsigned depth) {
  const std::uint32_t roll = depth == 0 ? 0 : below(8);
  if (roll < 2) return scalar_shape(false);
  if (roll == 2) {
    std::vector<Field> members(below(4));
    for (std::size_t i = 0; i < members.size(); ++i) members[i] = member(i, shape(depth - 1));
    return Shape::structure(std::move(members));
  }
  const Shape element = shape(depth - 1);
  if (roll == 3) return Shape::array(element, 1 + below(3));
  if (roll == 4) return Shape::map(scalar_shape(true), element);
  if (roll == 5 && element.kind() != Shape::Kind::optional) return Shape::optional(element);
  return roll == 6 ? Shape::map(scalar_shape(true), element) : Shape::list(element);
}

Shape RandomTrees::root() {
  std::vector<Field> members{member(0, FieldType::i16)};
  const unsigned depth = chance(0.2F) ? 0 : 3;
  while (members.size() < 2 || (members.size() < 5 && chance(0.6F))) {
    members.push_back(member(members.size(), shape(depth)));
  }
  if (chance(0.3F)) {
    const Shape element = scalar_shape(false);
    members.push_back(member(members.size(), Shape::array(element, chance(0.2F) ? 1025 : 10)));
  }
  return Shape::structure(std::move(members));
}

Tree RandomTrees::leaf(const Shape& shape) {
  if (const Enum* names = shape.enumeration()) {
    return {static_cast<std::uint64_t>(one_of(names->members).value)};
  }
  switch (shape.type()) {
    case FieldType::boolean:
      return {below(2)};
    case FieldType::f32:
      return {std::bit_cast<std::uint32_t>(static_cast<float>(one_of(sample_reals)))};
    case FieldType::f64:
      return {std::bit_cast<std::uint64_t>(one_of(sample_reals))};
    case FieldType::entity:
      return {one_of(entities)};
    case FieldType::string:
      return {.text = one_of(sample_texts)};
    case FieldType::bytes:
      return {.text = std::string(below(4), '\xFF') + std::string(below(2), '\0')};
    default:
      break;
  }
  const std::uint64_t bits = one_of(sample_integers);
  const std::size_t unused = bits < 3 ? 0 : 64 - 8 * shape.min_bytes();
  return to_tree(shape, to_scalar(shape, {bits >> unused}));
}

Tree RandomTrees::value(const Shape& shape) {
  if (shape.kind() == Shape::Kind::scalar) return leaf(shape);
  std::size_t count = shape.members().size();
  if (shape.element()) count = below(shape.kind() == Shape::Kind::optional ? 2 : 4);
  if (shape.kind() == Shape::Kind::array) count = shape.length();
  Tree tree;
  for (std::size_t i = 0; i < count; ++i) {
    Tree part = value(shape_of_part(shape, i));
    if (shape.key()) {
      put_entry(shape, tree, leaf(shape.key()), std::move(part));
    } else {
      tree.parts.push_back(std::move(part));
    }
  }
  return tree;
}

TreePath RandomTrees::path(TreePath start, const Tree& whole) {
  const Shape& shape = start.target().without_optional();
  if ((!shape.element() && shape.members().empty()) || chance(0.2F)) return start;
  const Tree none;
  const Tree* held = start.find(whole);
  if (held != nullptr && start.target().kind() == Shape::Kind::optional) {
    held = held->parts.empty() ? nullptr : held->parts.data();
  }
  if (held == nullptr) held = &none;

  if (shape.key()) {
    start.extend(!held->keys.empty() && chance(0.7F) ? one_of(held->keys) : leaf(shape.key()));
  } else if (shape.kind() == Shape::Kind::list) {
    start.extend({index(held->parts.size() + (chance(0.2F) ? 2 : 1))});
  } else {
    start.extend({index(shape.element() ? shape.length() : shape.members().size())});
  }
  return path(std::move(start), whole);
}

}  // namespace orrery::test
