#include "views/part_reader.hpp"

#include <algorithm>
#include <orrery/host/cell_view.hpp>

namespace orrery::server {
namespace {

/// Whether the shape alone bounds the work of finding any part of a value, but for a binary search.
bool has_direct_parts(const Shape& given) {
  const Shape& shape = given.without_optional();
  if (!shape.element()) {
    return std::ranges::all_of(shape.members(), has_direct_parts, &Field::shape);
  }
  return shape.element().has_fixed_size() && (!shape.key() || shape.key().has_fixed_size());
}

bool step_precedes(const Shape& parent, const Path::Step& a, const Path::Step& b) {
  return parent.key() ? key_less({parent.key(), a.key}, {parent.key(), b.key}) : a.index < b.index;
}

/// Orders two paths into one field as their parts lie in a value, with a part before its own parts.
bool part_precedes(const FieldRef* a, const FieldRef* b) {
  const std::span first = a->path.steps();
  const std::span second = b->path.steps();
  const Shape* at = &a->field().shape;
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    const Shape& parent = at->without_optional();
    if (step_precedes(parent, first[i], second[i])) return true;
    if (step_precedes(parent, second[i], first[i])) return false;
    at = parent.element() ? &parent.element() : &parent.members()[first[i].index].shape;
  }
  return first.size() < second.size();
}

/// Calls `found(field, bytes)` for each of the sorted `parts` that exists. Their first `depth`
/// steps all lead to `value`.
template <class Found>
void find_sorted_parts(PackedView value, std::span<const FieldRef* const> parts, std::size_t depth,
                       const Found& found) {
  for (; !parts.empty() && parts[0]->path.steps().size() == depth; parts = parts.subspan(1)) {
    found(*parts[0], value.bytes());
  }
  if (parts.empty()) return;
  if (value.shape().kind() == Shape::Kind::optional) {
    if (value.size() == 0) return;
    value = value[0];
  }
  const Shape& shape = value.shape();
  for (auto child = value.begin(); !parts.empty() && child != PackedView::end();) {
    const Path::Step& step = parts[0]->path.steps()[depth];
    const PackedView key(shape.key(), step.key);
    if (shape.key() ? key_less(child.key(), key) : child.index() < step.index) {
      ++child;
      continue;
    }
    const auto later = std::ranges::find_if(parts, [&](const FieldRef* part) {
      return step_precedes(shape, step, part->path.steps()[depth]);
    });
    if (!shape.key() || !key_less(key, child.key())) {
      find_sorted_parts(*child, {parts.begin(), later}, depth + 1, found);
    }
    parts = {later, parts.end()};
  }
}

}  // namespace

bool needs_walk(const FieldRef& field) {
  return !field.path.empty() && field.type->plugin().empty() &&
         !has_direct_parts(field.field().shape);
}

PartReader::PartReader(std::span<const FieldRef> fields) : fields_(fields) {
  for (const FieldRef& field : fields) {
    if (!needs_walk(field)) continue;
    const FieldRef whole{field.type, field.index};
    auto walk = std::ranges::find(walks_, whole, &Walk::whole);
    if (walk == walks_.end()) walk = walks_.insert(walk, {whole});
    walk->parts.push_back(&field);
  }
  std::erase_if(walks_, [](const Walk& walk) { return walk.parts.size() == 1; });
  for (Walk& walk : walks_) std::ranges::sort(walk.parts, part_precedes);
}

std::map<std::size_t, Scalar> PartReader::read(const World& world, Entity entity,
                                               Entity target) const {
  std::map<std::size_t, Scalar> values;
  const auto found = [&](const FieldRef& part, std::span<const std::byte> bytes) {
    values.try_emplace(static_cast<std::size_t>(&part - fields_.data()), part.path.value_of(bytes));
  };
  for (const auto& [field, parts] : walks_) {
    const Scalar whole = host::CellView(world, field, entity, target).value();
    find_sorted_parts({field.shape(), std::get<Packed>(whole)}, parts, 0, found);
    // Those that the walk did not come to are missing.
    for (const FieldRef* part : parts) found(*part, {});
  }
  return values;
}

}  // namespace orrery::server
