#include "orrery/shape.hpp"

#include <algorithm>
#include <set>

#include "orrery/packed.hpp"
#include "schema/cell.hpp"
#include "schema/errors.hpp"
#include "schema/fields.hpp"
#include "schema/validation.hpp"

namespace orrery {

struct Shape::Node {
  Kind kind = Kind::scalar;
  FieldType type = FieldType::compound;
  std::optional<Enum> enumeration{};
  std::size_t length = 0;
  Shape key{};
  Shape element{};
  std::vector<Field> members{};

  std::size_t depth = 0;
  std::size_t min_bytes = 0;
  std::size_t default_bytes = 0;
  bool fixed_size = false;
  bool entities = false;
  bool enums = false;

  void include(const Shape& part) {
    depth = std::max(depth, part.depth() + 1);
    fixed_size = fixed_size && part.has_fixed_size();
    entities = entities || part.has_entities();
    enums = enums || part.has_enums();
  }
};

namespace {

using detail::invalid_argument;

bool is_integer(FieldType type) { return type >= FieldType::i8 && type <= FieldType::u64; }

void require_shape(const Shape& shape) {
  if (!shape) throw invalid_argument("a container needs the shape of what it holds");
}

bool fits(FieldType integer, std::int64_t value) {
  return detail::visit_type(integer, [&]<class V>(detail::Tag<V>) {
    if constexpr (std::is_integral_v<V> && !std::is_same_v<V, bool> && sizeof(V) < 8) {
      return std::in_range<V>(value);
    } else {
      return true;
    }
  });
}

void write_default(const Shape& shape, PackedWriter& out) {
  if (shape.kind() == Shape::Kind::array) {
    // Each run is twice the last, so a long array takes few copies.
    Scalar run = shape.element().default_value();
    for (std::size_t left = shape.length(); left != 0; left /= 2) {
      if (left % 2 != 0) out.value(run);
      if (left > 1) run = PackedWriter().value(run).value(run).finish();
    }
  } else if (shape.kind() == Shape::Kind::list || shape.kind() == Shape::Kind::map) {
    out.count(0);
  } else if (shape.members().empty()) {
    out.presence(false);
  }
  for (const Field& member : shape.members()) out.value(member.default_value);
}

}  // namespace

Shape::Shape(Node node) {
  if (node.key) node.include(node.key);
  if (node.element) node.include(node.element);
  for (const Field& member : node.members) node.include(member.shape);
  if (node.depth > max_nesting) {
    throw detail::limit_exceeded("it is nested more than " + std::to_string(max_nesting) + " deep");
  }
  node.default_bytes =
      node.kind == Kind::array ? node.length * node.element.default_bytes() : node.min_bytes;
  for (const Field& member : node.members) {
    node.default_bytes +=
        PackedWriter().value(member.default_value).size() - member.shape.min_bytes();
  }
  if (node.default_bytes > detail::max_record_bytes) throw detail::too_large("it");
  node_ = std::make_shared<const Node>(std::move(node));
}

Shape::Shape(FieldType scalar) {
  static const auto scalars = [] {
    std::vector<Shape> shapes;
    for (int number = 1; number < static_cast<int>(FieldType::compound); ++number) {
      const auto type = static_cast<FieldType>(number);
      const bool fixed = !detail::owns_memory(type);
      shapes.push_back(Shape(Node{.type = type,
                                  .min_bytes = fixed ? detail::bytes_of(type) : detail::count_bytes,
                                  .fixed_size = fixed,
                                  .entities = type == FieldType::entity}));
    }
    return shapes;
  }();
  if (scalar < FieldType::boolean || scalar >= FieldType::compound) {
    throw invalid_argument("a compound value needs a shape");
  }
  *this = scalars[static_cast<std::size_t>(scalar) - 1];
}

Shape Shape::of_enum(FieldType integer, Enum names) {
  const std::string what = "the enum " + host::quote(names.name);
  if (!is_integer(integer)) throw invalid_argument(what + " must be of an integer type");
  if (names.kind < Enum::Kind::closed || names.kind > Enum::Kind::open) {
    throw invalid_argument(what + " is of no known kind");
  }
  if (names.members.empty()) throw invalid_argument(what + " has no names");
  const auto bad_name = [&](const std::string& name, const std::string& why) {
    return invalid_argument(name + " of " + what + " " + why);
  };
  std::set<std::string_view> seen;
  for (const auto& [name, value] : names.members) {
    detail::require_identifier(name, "a name in " + what);
    if (!seen.insert(name).second) throw bad_name(name, "is given twice");
    if (fits(integer, value)) continue;
    throw bad_name(name, "does not fit " + std::string(to_string(integer)));
  }
  Node node = *Shape(integer).node_;
  node.enumeration = std::move(names);
  node.enums = true;
  return Shape(std::move(node));
}

Shape Shape::array(Shape element, std::size_t length) {
  require_shape(element);
  if (length == 0) throw invalid_argument("an array has at least one element");
  if (length > detail::max_record_bytes) throw detail::too_large("it");
  const std::size_t min_bytes = length * element.min_bytes();
  return Shape(Node{.kind = Kind::array,
                    .length = length,
                    .element = std::move(element),
                    .min_bytes = min_bytes,
                    .fixed_size = true});
}

Shape Shape::list(Shape element) {
  require_shape(element);
  return Shape(
      Node{.kind = Kind::list, .element = std::move(element), .min_bytes = detail::count_bytes});
}

Shape Shape::map(Shape key, Shape element) {
  require_shape(key);
  require_shape(element);
  const FieldType type = key.type();
  if (type > FieldType::u64 && type != FieldType::entity && type != FieldType::string) {
    throw invalid_argument(
        "a map's key is a bool, an integer, an enum, an entity or a string, not " + to_string(key));
  }
  return Shape(Node{.kind = Kind::map,
                    .key = std::move(key),
                    .element = std::move(element),
                    .min_bytes = detail::count_bytes});
}

Shape Shape::optional(Shape element) {
  require_shape(element);
  if (element.kind() == Kind::optional) {
    throw invalid_argument("an optional cannot hold an optional, since null could mean either");
  }
  return Shape(Node{.kind = Kind::optional, .element = std::move(element), .min_bytes = 1});
}

// A struct with no members takes a byte, so that the size of a list bounds its length.
Shape Shape::structure(std::vector<Field> members) {
  std::size_t min_bytes = members.empty() ? 1 : 0;
  std::set<std::string_view> seen;
  for (Field& member : members) {
    detail::require_identifier(member.name, "a member's name");
    if (!seen.insert(member.name).second) {
      throw invalid_argument("the member " + member.name + " is given twice");
    }
    detail::complete(member, "the member " + member.name);
    min_bytes += member.shape.min_bytes();
  }
  return Shape(Node{.kind = Kind::structure,
                    .members = std::move(members),
                    .min_bytes = min_bytes,
                    .fixed_size = true});
}

Shape::Kind Shape::kind() const { return node_->kind; }
FieldType Shape::type() const { return node_->type; }
const Enum* Shape::enumeration() const {
  return node_->enumeration ? &*node_->enumeration : nullptr;
}
std::size_t Shape::length() const { return node_->length; }
const Shape& Shape::key() const { return node_->key; }
const Shape& Shape::element() const { return node_->element; }
std::span<const Field> Shape::members() const { return node_->members; }
const Shape& Shape::without_optional() const {
  return kind() == Kind::optional ? element() : *this;
}
std::size_t Shape::depth() const { return node_->depth; }
std::size_t Shape::min_bytes() const { return node_->min_bytes; }
std::size_t Shape::default_bytes() const { return node_->default_bytes; }
bool Shape::has_fixed_size() const { return node_->fixed_size; }
bool Shape::has_entities() const { return node_->entities; }
bool Shape::has_enums() const { return node_->enums; }

Scalar Shape::default_value() const {
  if (kind() == Kind::scalar) return zero_of(type());
  PackedWriter out;
  write_default(*this, out);
  return out.finish();
}

bool operator==(const Shape& a, const Shape& b) {
  if (a.node_ == b.node_) return true;
  if (!a || !b) return false;
  const auto same = [](const Field& x, const Field& y) {
    return x.name == y.name && x.shape == y.shape &&
           detail::same_scalar(x.default_value, y.default_value);
  };
  return a.kind() == b.kind() && a.type() == b.type() && a.length() == b.length() &&
         a.node_->enumeration == b.node_->enumeration && a.key() == b.key() &&
         a.element() == b.element() && std::ranges::equal(a.members(), b.members(), same);
}

std::string to_string(const Shape& shape) {
  switch (shape.kind()) {
    case Shape::Kind::scalar:
      return std::string(to_string(shape.type()));
    case Shape::Kind::array:
      return "array<" + to_string(shape.element()) + ", " + std::to_string(shape.length()) + ">";
    case Shape::Kind::list:
      return "list<" + to_string(shape.element()) + ">";
    case Shape::Kind::map:
      return "map<" + to_string(shape.key()) + ", " + to_string(shape.element()) + ">";
    case Shape::Kind::optional:
      return "optional<" + to_string(shape.element()) + ">";
    case Shape::Kind::structure:
      break;
  }
  std::string names;
  for (const Field& member : shape.members()) names += (names.empty() ? "" : ", ") + member.name;
  return "{" + names + "}";
}

Field Field::of(std::string name, const Shape& shape) {
  return {std::move(name), shape.default_value(), shape};
}

}  // namespace orrery
