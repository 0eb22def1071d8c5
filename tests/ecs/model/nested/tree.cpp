#include "model/nested/tree.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace orrery::test {
namespace {

using ShapeKind = Shape::Kind;

bool is_text(const Shape& shape) {
  return shape.type() == FieldType::string || shape.type() == FieldType::bytes;
}

bool has_count(const Shape& shape) {
  return shape.kind() == ShapeKind::list || shape.kind() == ShapeKind::map;
}

/// An optional has a byte for its presence, and a struct with no members has a zero.
bool has_flag(const Shape& shape) {
  return shape.kind() == ShapeKind::optional ||
         (shape.kind() == ShapeKind::structure && shape.members().empty());
}

std::size_t width_of(const Shape& shape) {
  constexpr std::size_t widths[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8};
  return widths[static_cast<std::size_t>(shape.type())];
}

void put_number(std::string& out, std::uint64_t number, std::size_t width) {
  out.append(reinterpret_cast<const char*>(&number), width);
}

std::string_view take_text(std::string_view& in, std::size_t size) {
  const std::string_view taken = in.substr(0, size);
  in = in.substr(size);
  return taken;
}

std::uint64_t take_number(std::string_view& in, std::size_t width) {
  std::uint64_t number = 0;
  std::memcpy(&number, take_text(in, width).data(), width);
  return number;
}

Tree leaf_of_bits(const Shape& shape, std::uint64_t bits) {
  const std::size_t unused = 64 - 8 * width_of(shape);
  if (!is_signed(shape)) return {bits};
  return {static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused)};
}

void encode(const Shape& shape, const Tree& tree, std::string& out) {
  if (is_text(shape)) {
    put_number(out, tree.text.size(), 4);
    out += tree.text;
  } else if (shape.kind() == ShapeKind::scalar) {
    put_number(out, tree.bits, width_of(shape));
  } else if (has_count(shape) || has_flag(shape)) {
    put_number(out, tree.parts.size(), has_count(shape) ? 4 : 1);
  }
  for (std::size_t i = 0; i < tree.parts.size(); ++i) {
    if (shape.key()) encode(shape.key(), tree.keys[i], out);
    encode(shape_of_part(shape, i), tree.parts[i], out);
  }
}

Tree decode(const Shape& shape, std::string_view& in) {
  if (is_text(shape)) return {.text = std::string(take_text(in, take_number(in, 4)))};
  if (shape.kind() == ShapeKind::scalar) {
    return leaf_of_bits(shape, take_number(in, width_of(shape)));
  }
  std::size_t count = shape.kind() == ShapeKind::array ? shape.length() : shape.members().size();
  if (has_count(shape) || has_flag(shape)) count = take_number(in, has_count(shape) ? 4 : 1);
  Tree tree;
  for (std::size_t i = 0; i < count; ++i) {
    if (shape.key()) tree.keys.push_back(decode(shape.key(), in));
    tree.parts.push_back(decode(shape_of_part(shape, i), in));
  }
  return tree;
}

Bytes bytes_in(std::string_view text) {
  const auto bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

std::string text_in(const Bytes& bytes) {
  const auto* const first = reinterpret_cast<const char*>(bytes.data());
  return {first, first + bytes.size()};
}

bool comes_before(const Shape& key, const Tree& a, const Tree& b) {
  if (is_signed(key)) return static_cast<std::int64_t>(a.bits) < static_cast<std::int64_t>(b.bits);
  return is_text(key) ? a.text < b.text : a.bits < b.bits;
}

std::string spell_step(const Shape& key, const Tree& step) {
  if (key.type() == FieldType::boolean) return step.bits != 0 ? "true" : "false";
  if (is_signed(key)) return std::to_string(static_cast<std::int64_t>(step.bits));
  if (!is_text(key)) return std::to_string(step.bits);
  std::string escaped;
  for (const char c : step.text) {
    if (c == '.' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// Returns an index past the last part if the step leads to none.
std::size_t index_of_step(const Shape& shape, const Tree& tree, const Tree& step) {
  return shape.key() ? std::ranges::find(tree.keys, step) - tree.keys.begin() : step.bits;
}

/// A null `value` removes the part. A write that does not fit may leave the tree half changed.
bool write_part(const Shape& shape, Tree& tree, std::span<const Tree> steps, const Tree* value) {
  if (steps.empty()) {
    tree = *value;
    return true;
  }
  if (shape.kind() == ShapeKind::optional) {
    if (tree.parts.empty() && value == nullptr) return true;
    if (tree.parts.empty()) tree.parts.push_back(default_tree(shape.element()));
    return write_part(shape.element(), tree.parts[0], steps, value);
  }
  std::size_t at = index_of_step(shape, tree, steps[0]);
  if (at >= tree.parts.size() && shape.key()) {
    if (value == nullptr) return true;
    at = put_entry(shape, tree, steps[0], default_tree(shape.element()));
  } else if (at >= tree.parts.size()) {
    if (value == nullptr || at > tree.parts.size()) return false;
    tree.parts.push_back(default_tree(shape.element()));
  }
  if (value != nullptr || steps.size() > 1) {
    return write_part(shape_of_part(shape, at), tree.parts[at], steps.subspan(1), value);
  }
  tree.parts.erase(tree.parts.begin() + static_cast<std::ptrdiff_t>(at));
  if (shape.key()) tree.keys.erase(tree.keys.begin() + static_cast<std::ptrdiff_t>(at));
  return true;
}

}  // namespace

bool is_signed(const Shape& shape) {
  return shape.type() >= FieldType::i8 && shape.type() <= FieldType::i64;
}

bool has_leaves(const Shape& shape) {
  if (shape.kind() == ShapeKind::array) return has_leaves(shape.element());
  return shape.kind() != ShapeKind::structure ||
         std::ranges::any_of(shape.members(), has_leaves, &Field::shape);
}

const Shape& shape_of_part(const Shape& shape, std::size_t index) {
  return shape.element() ? shape.element() : shape.members()[index].shape;
}

Scalar to_scalar(const Shape& shape, const Tree& tree) {
  const auto make = [&]<class V>(V value) {
    if constexpr (std::is_same_v<V, Packed>) {
      std::string encoded;
      encode(shape, tree, encoded);
      value.bytes = bytes_in(encoded);
    } else if constexpr (std::is_same_v<V, Bytes>) {
      value = bytes_in(tree.text);
    } else if constexpr (std::is_same_v<V, std::string>) {
      value = tree.text;
    } else {
      std::memcpy(static_cast<void*>(&value), &tree.bits, sizeof(V));
    }
    return Scalar(std::in_place_type<V>, std::move(value));
  };
  return std::visit(make, zero_of(shape.type()));
}

Tree to_tree(const Shape& shape, const Scalar& value) {
  if (type_of(value) != shape.type()) throw std::runtime_error("no value of " + to_string(shape));
  const auto convert = [&]<class V>(const V& held) -> Tree {
    if constexpr (std::is_same_v<V, Packed>) {
      const std::string encoded = text_in(held.bytes);
      std::string_view rest = encoded;
      Tree tree = decode(shape, rest);
      if (!rest.empty()) throw std::runtime_error("bytes follow a value of " + to_string(shape));
      return tree;
    } else if constexpr (std::is_same_v<V, Bytes>) {
      return {.text = text_in(held)};
    } else if constexpr (std::is_same_v<V, std::string>) {
      return {.text = held};
    } else {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &held, sizeof(V));
      return leaf_of_bits(shape, bits);
    }
  };
  return std::visit(convert, value);
}

Tree default_tree(const Shape& shape) {
  Tree tree;
  if (shape.kind() == ShapeKind::array) {
    tree.parts.assign(shape.length(), default_tree(shape.element()));
  }
  for (const Field& member : shape.members()) {
    tree.parts.push_back(to_tree(member.shape, member.default_value));
  }
  return tree;
}

std::string spell(const Shape& shape, const Tree& tree) {
  if (is_text(shape)) return '"' + tree.text + '"';
  if (shape.kind() == ShapeKind::scalar) return spell_step(shape, tree);
  std::string text = "[";
  for (std::size_t i = 0; i < tree.parts.size(); ++i) {
    if (i != 0) text += ',';
    if (shape.key()) text += spell(shape.key(), tree.keys[i]) + ':';
    text += spell(shape_of_part(shape, i), tree.parts[i]);
  }
  return text + ']';
}

void expect(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error(what);
}

void expect_equal(const Shape& shape, const Tree& found, const Tree& wanted,
                  const std::string& what) {
  if (found == wanted) return;
  throw std::runtime_error(what + " is " + spell(shape, found) + ", not " + spell(shape, wanted));
}

std::size_t put_entry(const Shape& shape, Tree& map, const Tree& key, Tree value) {
  std::size_t at = 0;
  while (at < map.keys.size() && comes_before(shape.key(), map.keys[at], key)) ++at;
  if (at == map.keys.size() || map.keys[at] != key) {
    map.keys.insert(map.keys.begin() + static_cast<std::ptrdiff_t>(at), key);
    map.parts.emplace(map.parts.begin() + static_cast<std::ptrdiff_t>(at));
  }
  map.parts[at] = std::move(value);
  return at;
}

Tree with_entities(const Shape& shape, const Tree& tree,
                   const std::function<std::uint64_t(std::uint64_t)>& replace) {
  if (shape.type() == FieldType::entity) return {replace(tree.bits)};
  Tree result{tree.bits, tree.text};
  for (std::size_t i = 0; i < tree.parts.size(); ++i) {
    Tree part = with_entities(shape_of_part(shape, i), tree.parts[i], replace);
    if (shape.key()) {
      put_entry(shape, result, with_entities(shape.key(), tree.keys[i], replace), std::move(part));
    } else {
      result.parts.push_back(std::move(part));
    }
  }
  return result;
}

TreePath::TreePath(const Shape& root, std::string_view dotted) : root_(root), target_(root) {
  while (!dotted.empty()) {
    const std::string step(dotted.substr(0, dotted.find('.')));
    dotted.remove_prefix(std::min(dotted.size(), step.size() + 1));
    const std::span<const Field> members = target_.members();
    const std::size_t member = std::ranges::find(members, step, &Field::name) - members.begin();
    extend({members.empty() ? std::stoul(step) : member});
  }
}

void TreePath::extend(const Tree& step) {
  const Shape parent = target_.kind() == ShapeKind::optional ? target_.element() : target_;
  removable_ = has_count(parent);
  certain_ = certain_ && !removable_ && target_.kind() != ShapeKind::optional;
  target_ = shape_of_part(parent, step.bits);
  if (!steps_.empty()) text_ += '.';
  steps_.push_back(step);
  text_ += parent.kind() == ShapeKind::structure
               ? parent.members()[step.bits].name
               : spell_step(parent.key() ? parent.key() : FieldType::u32, step);
}

const Tree* TreePath::find(const Tree& whole) const {
  const Shape* shape = &root_;
  const Tree* tree = &whole;
  for (const Tree& step : steps_) {
    if (shape->kind() == ShapeKind::optional) {
      if (tree->parts.empty()) return nullptr;
      shape = &shape->element();
      tree = tree->parts.data();
    }
    const std::size_t at = index_of_step(*shape, *tree, step);
    if (at >= tree->parts.size()) return nullptr;
    shape = &shape_of_part(*shape, at);
    tree = &tree->parts[at];
  }
  return tree;
}

Tree TreePath::read(const Tree& whole) const {
  const Tree* const part = find(whole);
  if (part == nullptr) return {};
  return wraps() ? Tree{.parts = {*part}} : *part;
}

bool TreePath::write(Tree& whole, const Tree& value) const {
  const bool removes = wraps() && value.parts.empty();
  if (removes && !removable_) return false;
  const Tree* const part = wraps() ? value.parts.data() : &value;
  Tree copy = whole;
  if (!write_part(root_, copy, steps_, removes ? nullptr : part)) return false;
  whole = std::move(copy);
  return true;
}

}  // namespace orrery::test
