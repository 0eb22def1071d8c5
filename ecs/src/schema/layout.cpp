#include "schema/layout.hpp"

#include <algorithm>
#include <memory>
#include <new>

#include "orrery/detail/table_layout.hpp"
#include "schema/digest.hpp"
#include "schema/native_codec.hpp"

namespace orrery::detail {
namespace {

/// Calls `visitor(Tag<V>)` with the type of a cell that owns memory and has no codec.
template <class Visitor>
void visit_heap_cell(const FieldLayout& field, Visitor visitor) {
  if (field.type == FieldType::string) return visitor(Tag<std::string>{});
  field.type == FieldType::bytes ? visitor(Tag<Bytes>{}) : visitor(Tag<Packed>{});
}

bool is_in_array(const Field& field) {
  const auto starts_index = [](char a, char b) { return a == '.' && b >= '0' && b <= '9'; };
  return std::ranges::adjacent_find(field.name, starts_index) != field.name.end();
}

}  // namespace

bool operator==(const StructLayout& a, const StructLayout& b) {
  const auto same = [](const auto& x, const auto& y) {
    return x && y ? x->has_layout_of(*y) : x == y;
  };
  return a.size == b.size && a.alignment == b.alignment && a.offsets == b.offsets &&
         a.whole == b.whole && std::ranges::equal(a.codecs, b.codecs, same);
}

StructLayout natural_struct_layout(std::span<const Field> fields, Kind kind) {
  StructLayout struct_layout;
  for (const Field& field : fields) {
    visit_type(field.type(), [&]<class V>(Tag<V>) {
      const std::size_t offset = round_up(struct_layout.size, alignof(V));
      struct_layout.offsets.push_back(static_cast<std::uint32_t>(offset));
      struct_layout.size = offset + sizeof(V);
      struct_layout.alignment = std::max(struct_layout.alignment, alignof(V));
    });
  }
  struct_layout.codecs.resize(fields.size());
  struct_layout.size =
      round_up(std::max<std::size_t>(struct_layout.size, 1), struct_layout.alignment);
  // This is the choice that choose_whole makes for a struct.
  struct_layout.whole =
      kind == Kind::component &&
      (std::ranges::any_of(fields, owns_memory, &Field::type) ||
       std::cmp_greater(std::ranges::count_if(fields, is_in_array), max_small_array_scalars));
  return struct_layout;
}

Layout::Layout(std::span<const Field> fields, StructLayout struct_layout)
    : struct_layout_(std::move(struct_layout)),
      defaults_(::operator new(size(), std::align_val_t{alignment()})) {
  if (is_whole()) columns_.push_back({0, row_bytes()});
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const NativeCodec* const codec = struct_layout_.codecs[i].get();
    const FieldType type = fields[i].type();
    const auto bytes =
        static_cast<std::uint32_t>(codec != nullptr ? codec->size() : bytes_of(type));
    const std::uint32_t offset = struct_layout_.offsets[i];
    if (!is_whole()) columns_.push_back({field_bytes_, bytes});
    add({type, bytes, offset, columns_.back().offset, is_whole() ? offset : 0,
         columns_.back().bytes, &fields[i].shape, codec});
  }
  // An optional that owns no memory is not constructed, and is empty if its bytes are zero.
  std::memset(defaults_, 0, size());
  construct_empty(defaults_);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    fields_[i].write(fields_[i].address_in(defaults_), cell_of(fields[i].default_value));
  }
}

Layout::~Layout() { release(defaults_); }

void Layout::add(const FieldLayout& field) {
  const NativeCodec* const codec = field.codec;
  field_bytes_ += field.shape->has_fixed_size()
                      ? static_cast<std::uint32_t>(field.shape->min_bytes())
                      : field.bytes;
  fields_.push_back(field);
  if (field.shape->has_entities()) entity_fields_.push_back(field);
  if (codec != nullptr ? codec->owns_memory() : detail::owns_memory(field.type)) {
    heap_fields_.push_back(field);
  }
  const bool flat = codec != nullptr ? codec->is_flat() : !detail::owns_memory(field.type);
  if (!flat || field.shape->has_entities()) return other_fields_.push_back(field);
  if (plain_ranges_.empty() ||
      plain_ranges_.back().offset + plain_ranges_.back().bytes != field.offset) {
    plain_ranges_.push_back({field.offset, 0});
  }
  plain_ranges_.back().bytes += field.bytes;
}

void Layout::construct_empty(void* record) const noexcept {
  for (const FieldLayout& field : heap_fields_) {
    if (field.codec != nullptr) {
      field.codec->construct_empty(field.address_in(record));
    } else {
      visit_heap_cell(field, [&]<class V>(Tag<V>) { new (field.address_in(record)) V; });
    }
  }
}

void Layout::copy(void* to, const void* from) const {
  std::memcpy(to, from, size());
  if (!owns_memory()) return;
  construct_empty(to);
  for (const FieldLayout& field : heap_fields_) {
    field.assign(field.address_in(to), field.address_in(from));
  }
}

void Layout::move(void* to, void* from) const noexcept {
  std::memcpy(to, from, size());
  for (const FieldLayout& field : heap_fields_) {
    if (field.codec != nullptr) {
      field.codec->move(field.address_in(to), field.address_in(from));
      continue;
    }
    visit_heap_cell(field, [&]<class V>(Tag<V>) {
      new (field.address_in(to)) V(std::move(*reinterpret_cast<V*>(field.address_in(from))));
    });
  }
}

void Layout::destroy(void* record) const noexcept {
  for (const FieldLayout& field : heap_fields_) {
    if (field.codec != nullptr) {
      field.codec->destroy(field.address_in(record));
      continue;
    }
    visit_heap_cell(field, [&]<class V>(Tag<V>) {
      std::destroy_at(reinterpret_cast<V*>(field.address_in(record)));
    });
  }
}

bool Layout::assign(void* to, const void* from) const {
  bool changed = false;
  for (const auto [offset, bytes] : plain_ranges_) {
    std::byte* const range = static_cast<std::byte*>(to) + offset;
    if (std::memcmp(range, static_cast<const std::byte*>(from) + offset, bytes) == 0) continue;
    std::memcpy(range, static_cast<const std::byte*>(from) + offset, bytes);
    changed = true;
  }
  for (const FieldLayout& field : other_fields_) {
    if (field.same(field.address_in(to), field.address_in(from))) continue;
    field.assign(field.address_in(to), field.address_in(from));
    changed = true;
  }
  return changed;
}

bool Layout::equal(const void* a, const void* b) const noexcept {
  const auto same_range = [&](ByteRange range) {
    return std::memcmp(static_cast<const std::byte*>(a) + range.offset,
                       static_cast<const std::byte*>(b) + range.offset, range.bytes) == 0;
  };
  return std::ranges::all_of(plain_ranges_, same_range) &&
         std::ranges::all_of(other_fields_, [&](const FieldLayout& field) {
           return field.same(field.address_in(a), field.address_in(b));
         });
}

std::uint64_t Layout::digest_record(std::uint64_t state, const void* record) const noexcept {
  for (const FieldLayout& field : fields_) {
    state = digest(state, field.content(field.address_in(record)));
  }
  return state;
}

std::size_t Layout::owned_bytes(const void* record) const {
  std::size_t bytes = 0;
  for (const FieldLayout& field : heap_fields_) {
    bytes += field.content(field.address_in(record)).size();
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
