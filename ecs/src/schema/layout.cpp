#include "schema/layout.hpp"

#include <algorithm>
#include <memory>
#include <new>

namespace orrery::detail {
namespace {

template <class Visitor>
void visit_owner(const FieldLayout& field, Visitor visitor) {
  field.type == FieldType::string ? visitor(Tag<std::string>{}) : visitor(Tag<Bytes>{});
}

}  // namespace

Placement natural_placement(std::span<const Field> fields) {
  Placement placement;
  for (const Field& field : fields) {
    visit_type(field.type(), [&]<class V>(Tag<V>) {
      const std::size_t offset = round_up(placement.size, alignof(V));
      placement.offsets.push_back(static_cast<std::uint32_t>(offset));
      placement.size = offset + sizeof(V);
      placement.alignment = std::max(placement.alignment, alignof(V));
    });
  }
  placement.size = round_up(std::max<std::size_t>(placement.size, 1), placement.alignment);
  return placement;
}

Layout::Layout(std::span<const Field> fields, Placement placement)
    : placement_(std::move(placement)),
      defaults_(::operator new(size(), std::align_val_t{alignment()})) {
  std::memset(defaults_, 0, size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const FieldType type = fields[i].type();
    const FieldLayout field{type, static_cast<std::uint32_t>(bytes_of(type)), placement_.offsets[i],
                            row_bytes_};
    row_bytes_ += field.bytes;
    fields_.push_back(field);
    if (type == FieldType::entity) entity_fields_.push_back(field);
    if (owns_memory(type)) owners_.push_back(field);
    std::visit([&]<class V>(const V& value) { new (field.in(defaults_)) V(value); },
               fields[i].default_value);
  }
}

Layout::~Layout() { release(defaults_); }

void Layout::copy(void* to, const void* from) const {
  std::memcpy(to, from, size());
  for (const FieldLayout& field : owners_) {
    visit_owner(field, [&]<class V>(Tag<V>) {
      new (field.in(to)) V(*reinterpret_cast<const V*>(field.in(from)));
    });
  }
}

void Layout::move(void* to, void* from) const noexcept {
  std::memcpy(to, from, size());
  for (const FieldLayout& field : owners_) {
    visit_owner(field, [&]<class V>(Tag<V>) {
      new (field.in(to)) V(std::move(*reinterpret_cast<V*>(field.in(from))));
    });
  }
}

void Layout::destroy(void* record) const noexcept {
  for (const FieldLayout& field : owners_) {
    visit_owner(field,
                [&]<class V>(Tag<V>) { std::destroy_at(reinterpret_cast<V*>(field.in(record))); });
  }
}

bool Layout::equal(const void* a, const void* b) const noexcept {
  return std::ranges::all_of(
      fields_, [&](const FieldLayout& field) { return field.same(field.in(a), field.in(b)); });
}

std::size_t Layout::owned_bytes(const void* record) const {
  std::size_t bytes = 0;
  for (const FieldLayout& field : owners_) {
    bytes += content_of(field.type, field.bytes, field.in(record)).size();
  }
  return bytes;
}

void* Layout::clone(const void* from) const {
  void* const record = ::operator new(size(), std::align_val_t{alignment()});
  copy(record, from);
  return record;
}

void Layout::release(void* record) const noexcept {
  destroy(record);
  ::operator delete(record, std::align_val_t{alignment()});
}

}  // namespace orrery::detail
