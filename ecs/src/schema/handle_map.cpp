#include "schema/handle_map.hpp"

#include <algorithm>

namespace orrery::detail {
namespace {

bool has_timer_ids(const Shape& shape) {
  if (!shape.has_enums()) return false;
  if (const Enum* const names = shape.enumeration()) {
    return names->name == "TimerId" && shape.type() == FieldType::u64;
  }
  if (shape.kind() == Shape::Kind::structure) {
    return std::ranges::any_of(shape.members(), has_timer_ids, &Field::shape);
  }
  return has_timer_ids(shape.element()) || (shape.key() && has_timer_ids(shape.key()));
}

bool has_handles(const Shape& shape) { return shape.has_entities() || has_timer_ids(shape); }

}  // namespace

Entity HandleMap::of(Entity entity) const {
  const auto found = entities.find(entity);
  return found == entities.end() ? Entity{} : found->second;
}

Scalar HandleMap::rewritten(const Scalar& handle) const {
  if (const auto* const entity = std::get_if<Entity>(&handle)) return of(*entity);
  const auto found = timers.find(TimerId{std::get<std::uint64_t>(handle)});
  return static_cast<std::uint64_t>(found == timers.end() ? TimerId::none : found->second);
}

void HandleMap::rewrite(Value& value) const {
  const std::span<const Field> fields = value.type().fields();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Shape& shape = fields[i].shape;
    if (!has_handles(shape)) continue;
    const Scalar old = value.get(i);
    if (shape.kind() == Shape::Kind::scalar) {
      value.set(i, rewritten(old));
      continue;
    }
    PackedWriter out;
    append_rewritten({shape, std::get<Packed>(old)}, out);
    const Packed unsorted = out.finish();
    value.set(i, sort_maps({shape, unsorted}));
  }
}

void HandleMap::append_rewritten(PackedView value, PackedWriter& out) const {
  const Shape::Kind kind = value.shape().kind();
  if (!has_handles(value.shape())) {
    out.value(value);
  } else if (kind == Shape::Kind::scalar) {
    out.value(rewritten(value.value()));
  } else if (kind == Shape::Kind::map) {
    append_rewritten_map(value, out);
  } else {
    if (kind == Shape::Kind::list) out.count(value.size());
    if (kind == Shape::Kind::optional) out.presence(value.size() != 0);
    for (const PackedView part : value) append_rewritten(part, out);
  }
}

void HandleMap::append_rewritten_map(PackedView map, PackedWriter& out) const {
  const bool keys_are_handles = has_handles(map.shape().key());
  const Scalar& null = zero_of(map.shape().key().type());
  PackedWriter entries;
  std::size_t count = 0;
  for (auto entry = map.begin(); entry != PackedView::end(); ++entry) {
    const Scalar old = entry.key().value();
    const Scalar key = keys_are_handles ? rewritten(old) : old;
    if (key == null && old != null) continue;
    entries.value(key);
    append_rewritten(*entry, entries);
    ++count;
  }
  out.count(count).value(entries.finish());
}

}  // namespace orrery::detail
