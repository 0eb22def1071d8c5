#include "schema/layout.hpp"

#include <algorithm>
#include <memory>
#include <new>

#include "schema/digest.hpp"

namespace orrery::detail {
namespace {

template <class Visitor>
void visit_heap_field(const FieldLayout& field, Visitor visitor) {
  field.type == FieldType::string ? visitor(Tag<std::string>{}) : visitor(Tag<Bytes>{});
}

}  // namespace

StructLayout natural_struct_layout(std::span<const Field> fields) {
  StructLayout struct_layout;
  for (const Field& field : fields) {
    visit_type(field.type(), [&]<class V>(Tag<V>) {
      const std::size_t offset = round_up(struct_layout.size, alignof(V));
      struct_layout.offsets.push_back(static_cast<std::uint32_t>(offset));
      struct_layout.size = offset + sizeof(V);
      struct_layout.alignment = std::max(struct_layout.alignment, alignof(V));
    });
  }
  struct_layout.size =
      round_up(std::max<std::size_t>(struct_layout.size, 1), struct_layout.alignment);
  return struct_layout;
}

Layout::Layout(std::span<const Field> fields, StructLayout struct_layout)
    : struct_layout_(std::move(struct_layout)),
      defaults_(::operator new(size(), std::align_val_t{alignment()})) {
  std::memset(defaults_, 0, size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const FieldType type = fields[i].type();
    const FieldLayout field{type, static_cast<std::uint32_t>(bytes_of(type)),
                            struct_layout_.offsets[i], row_bytes_};
    row_bytes_ += field.bytes;
    fields_.push_back(field);
    if (type == FieldType::entity) entity_fields_.push_back(field);
    if (owns_memory(type)) heap_fields_.push_back(field);
    std::visit([&]<class V>(const V& value) { new (field.address_in(defaults_)) V(value); },
               fields[i].default_value);
  }
}

Layout::~Layout() { release(defaults_); }

void Layout::copy(void* to, const void* from) const {
  std::memcpy(to, from, size());
  for (const FieldLayout& field : heap_fields_) {
    visit_heap_field(field, [&]<class V>(Tag<V>) {
      new (field.address_in(to)) V(*reinterpret_cast<const V*>(field.address_in(from)));
    });
  }
}

void Layout::move(void* to, void* from) const noexcept {
  std::memcpy(to, from, size());
  for (const FieldLayout& field : heap_fields_) {
    visit_heap_field(field, [&]<class V>(Tag<V>) {
      new (field.address_in(to)) V(std::move(*reinterpret_cast<V*>(field.address_in(from))));
    });
  }
}

void Layout::destroy(void* record) const noexcept {
  for (const FieldLayout& field : heap_fields_) {
    visit_heap_field(field, [&]<class V>(Tag<V>) {
      std::destroy_at(reinterpret_cast<V*>(field.address_in(record)));
    });
  }
}

bool Layout::equal(const void* a, const void* b) const noexcept {
  return std::ranges::all_of(fields_, [&](const FieldLayout& field) {
    return field.same(field.address_in(a), field.address_in(b));
  });
}

std::uint64_t Layout::digest_record(std::uint64_t state, const void* record) const noexcept {
  for (const FieldLayout& field : fields_) {
    state = digest(state, content_of(field.type, field.bytes, field.address_in(record)));
  }
  return state;
}

std::size_t Layout::owned_bytes(const void* record) const {
  std::size_t bytes = 0;
  for (const FieldLayout& field : heap_fields_) {
    bytes += content_of(field.type, field.bytes, field.address_in(record)).size();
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
