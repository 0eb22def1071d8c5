#include "orrery/packed.hpp"

#include <algorithm>
#include <limits>

#include "schema/cell.hpp"
#include "schema/errors.hpp"

namespace orrery {
namespace {

using detail::count_bytes;
using Span = std::span<const std::byte>;

std::size_t count_at(Span bytes) { return detail::load<std::uint32_t>(bytes.data()); }

/// The bytes that come before the first part of a value.
std::size_t heading_bytes(const Shape& shape) {
  if (shape.kind() == Shape::Kind::array || !shape.members().empty()) return 0;
  return shape.kind() == Shape::Kind::list || shape.kind() == Shape::Kind::map ? count_bytes : 1;
}

std::size_t part_count(const Shape& shape, Span bytes) {
  switch (shape.kind()) {
    case Shape::Kind::array:
      return shape.length();
    case Shape::Kind::list:
    case Shape::Kind::map:
      return count_at(bytes);
    case Shape::Kind::optional:
      return std::to_integer<std::size_t>(bytes[0]);
    default:
      return shape.members().size();
  }
}

const Shape& part_shape(const Shape& shape, std::size_t index) {
  return shape.kind() == Shape::Kind::structure ? shape.members()[index].shape : shape.element();
}

/// The size of each element or entry, or 0 unless all have one size.
std::size_t part_stride(const Shape& shape) {
  if (!shape.element() || !shape.element().has_fixed_size()) return 0;
  if (!shape.key()) return shape.element().min_bytes();
  return shape.key().has_fixed_size() ? shape.key().min_bytes() + shape.element().min_bytes() : 0;
}

/// Returns the size of the well-formed value that the bytes start with.
std::size_t measure(const Shape& shape, Span bytes) {
  if (shape.has_fixed_size()) return shape.min_bytes();
  if (shape.kind() == Shape::Kind::scalar) return count_bytes + count_at(bytes);
  const std::size_t count = part_count(shape, bytes);
  std::size_t size = heading_bytes(shape);
  if (const std::size_t stride = part_stride(shape)) return size + count * stride;
  for (std::size_t i = 0; i < count; ++i) {
    if (shape.key()) size += measure(shape.key(), bytes.subspan(size));
    size += measure(part_shape(shape, i), bytes.subspan(size));
  }
  return size;
}

Span take(Span& rest, std::size_t size) {
  return std::exchange(rest, rest.subspan(size)).first(size);
}

/// Whether any bytes of the right size are a value.
bool takes_any_bits(const Shape& shape) {
  if (!shape.has_fixed_size() || shape.type() == FieldType::boolean) return false;
  if (shape.kind() != Shape::Kind::structure) {
    return shape.kind() == Shape::Kind::scalar || takes_any_bits(shape.element());
  }
  return !shape.members().empty() &&
         std::ranges::all_of(shape.members(), takes_any_bits, &Field::shape);
}

/// Takes one value off the front of untrusted bytes, and returns whether it is well-formed.
bool check(const Shape& shape, Span& rest) {
  if (rest.size() < shape.min_bytes()) return false;
  if (shape.kind() == Shape::Kind::scalar) {
    const std::size_t size = measure(shape, rest);
    if (size > rest.size()) return false;
    const std::byte first = take(rest, size)[0];
    return shape.type() != FieldType::boolean || first <= std::byte{1};
  }
  const std::size_t count = part_count(shape, rest);
  const Span heading = take(rest, heading_bytes(shape));
  if (heading.size() == 1 && (count > 1 || heading[0] != static_cast<std::byte>(count)))
    return false;
  if (shape.element() && !shape.key() && count > 1 && takes_any_bits(shape.element())) {
    if (count * shape.element().min_bytes() > rest.size()) return false;
    take(rest, count * shape.element().min_bytes());
    return true;
  }
  Span previous_key;
  for (std::size_t i = 0; i < count; ++i) {
    if (shape.key()) {
      const Span before = rest;
      if (!check(shape.key(), rest)) return false;
      const Span key = before.first(before.size() - rest.size());
      if (i > 0 && !key_less({shape.key(), previous_key}, {shape.key(), key})) return false;
      previous_key = key;
    }
    if (!check(part_shape(shape, i), rest)) return false;
  }
  return true;
}

bool has_maps(const Shape& shape) {
  return shape.kind() == Shape::Kind::map || (shape.element() && has_maps(shape.element())) ||
         std::ranges::any_of(shape.members(), has_maps, &Field::shape);
}

void write_sorted(PackedView value, PackedWriter& out) {
  const Shape& shape = value.shape();
  if (!has_maps(shape)) return static_cast<void>(out.value(value));
  if (shape.kind() != Shape::Kind::map) {
    if (shape.kind() == Shape::Kind::list) out.count(value.size());
    if (shape.kind() == Shape::Kind::optional) out.presence(value.size() != 0);
    for (const PackedView part : value) write_sorted(part, out);
    return;
  }
  std::map<PackedView, PackedView, decltype(&key_less)> entries(&key_less);
  for (auto entry = value.begin(); entry != PackedView::end(); ++entry) {
    entries.insert_or_assign(entries.end(), entry.key(), *entry);
  }
  out.count(entries.size());
  for (const auto& [key, element] : entries) write_sorted(element, out.value(key));
}

}  // namespace

PackedView detail::pop_packed(const Shape& shape, Span& rest) {
  return {shape, take(rest, measure(shape, rest))};
}

Scalar PackedView::value() const {
  return detail::visit_type(shape_->type(), [&]<class V>(detail::Tag<V>) {
    if constexpr (std::is_same_v<V, Packed>) {
      return Scalar(Packed{{bytes_.begin(), bytes_.end()}});
    } else if constexpr (detail::OwnsMemory<V>) {
      const auto* const first = reinterpret_cast<const typename V::value_type*>(bytes_.data());
      return Scalar(V(first + count_bytes, first + bytes_.size()));
    } else {
      return Scalar(std::in_place_type<V>, detail::load<V>(bytes_.data()));
    }
  });
}

std::size_t PackedView::size() const { return part_count(*shape_, bytes_); }

PackedView PackedView::operator[](std::size_t index) const {
  if (index >= size()) {
    throw detail::invalid_argument("a value of " + std::to_string(size()) + " parts has no part " +
                                   std::to_string(index));
  }
  if (const std::size_t stride = part_stride(*shape_)) {
    const Span part = bytes_.subspan(heading_bytes(*shape_) + index * stride, stride);
    return {shape_->element(), part.last(shape_->element().min_bytes())};
  }
  Iterator part = begin();
  while (part.index() != index) ++part;
  return *part;
}

PackedView::Iterator PackedView::begin() const { return Iterator(*this); }

PackedView::Iterator::Iterator(PackedView parent)
    : parent_(&parent.shape()), size_(parent.size()), value_(parent) {
  if (size_ == 0) return;
  rest_ = parent.bytes().subspan(heading_bytes(*parent_));
  load();
}

PackedView::Iterator& PackedView::Iterator::operator++() {
  if (++index_ != size_) load();
  return *this;
}

void PackedView::Iterator::load() {
  if (parent_->key()) key_ = take(rest_, measure(parent_->key(), rest_));
  const Shape& shape = part_shape(*parent_, index_);
  value_ = {shape, take(rest_, index_ + 1 == size_ ? rest_.size() : measure(shape, rest_))};
}

PackedWriter& PackedWriter::value(const Scalar& value) {
  const FieldType type = type_of(value);
  const Span content = detail::content_of(type, detail::bytes_of(type), detail::cell_of(value));
  if (type == FieldType::string || type == FieldType::bytes) count(content.size());
  detail::append(packed_.bytes, content);
  return *this;
}

PackedWriter& PackedWriter::value(PackedView value) {
  detail::append(packed_.bytes, value.bytes());
  return *this;
}

PackedWriter& PackedWriter::count(std::size_t count) {
  detail::append_count(packed_.bytes, count);
  return *this;
}

PackedWriter& PackedWriter::presence(bool present) {
  packed_.bytes.push_back(static_cast<std::byte>(present));
  return *this;
}

bool is_packed(const Shape& shape, std::span<const std::byte> bytes) {
  return check(shape, bytes) && bytes.empty();
}

bool key_less(PackedView a, PackedView b) {
  return detail::visit_type(a.shape().type(), [&]<class V>(detail::Tag<V>) {
    if constexpr (std::is_trivially_copyable_v<V>) {
      return detail::load<V>(a.bytes().data()) < detail::load<V>(b.bytes().data());
    } else {
      return std::ranges::lexicographical_compare(a.bytes().subspan(count_bytes),
                                                  b.bytes().subspan(count_bytes));
    }
  });
}

Packed sort_maps(PackedView value) {
  PackedWriter out;
  write_sorted(value, out);
  return out.finish();
}

}  // namespace orrery
