#include "schema/value_digest.hpp"

#include <algorithm>

#include "schema/bulk_digest.hpp"
#include "schema/component_ref_fields.hpp"
#include "schema/digest.hpp"
#include "schema/entities_in.hpp"

namespace orrery::detail {
namespace {

std::uint64_t digest_content(const Shape& shape, std::span<const std::byte> content) {
  Bytes copy;
  each_packed_entity({shape, content}, [&](const std::byte* position) {
    const std::uint64_t id = id_to_digest(load<Entity>(position));
    if (id == load<std::uint64_t>(position)) return;
    if (copy.empty()) append(copy, content);
    std::memcpy(&copy[position - content.data()], &id, sizeof(id));
  });
  return digest_bytes(copy.empty() ? content : copy);
}

std::uint64_t digest_cell(const FieldLayout& field, const std::byte* cell) {
  if (owns_memory(field.type)) return digest_content(*field.shape, field.content(cell));
  if (field.type == FieldType::entity) return id_to_digest(load<Entity>(cell));
  return visit_width(field.bytes,
                     [&]<class Bits>(Tag<Bits>) -> std::uint64_t { return load<Bits>(cell); });
}

}  // namespace

std::uint64_t digest_column(const FieldLayout& field, const std::byte* cells,
                            std::size_t rows) noexcept {
  if (rows == 1) return digest_cell(field, cells);
  if (field.type != FieldType::entity) return digest_bytes({cells, rows * field.bytes});
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    sum += digest(row, id_to_digest(load<Entity>(cells + row * sizeof(Entity))));
  }
  return sum;
}

std::uint64_t digest_whole_column(const Layout& layout, const std::byte* records,
                                  std::size_t rows) noexcept {
  const std::span<const ByteRange> ranges = layout.plain_ranges();
  if (!ranges.empty() && ranges[0].bytes == layout.size()) {
    return digest_bytes({records, rows * layout.size()});
  }
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < rows; ++row, records += layout.size()) {
    std::uint64_t state = row;
    for (const auto [offset, bytes] : ranges) {
      const std::span<const std::byte> range(records + offset, bytes);
      state = bytes <= 32 ? digest(state, range) : digest(state, digest_bytes(range));
    }
    for (const FieldLayout& field : layout.other_fields()) {
      state = digest(state, digest_cell(field, field.address_in(records)));
    }
    sum += state;
  }
  return sum;
}

std::uint64_t digest_fields(const Type& type, const void* record, std::uint64_t seed) noexcept {
  std::uint64_t sum = 0;
  for (const FieldLayout& field : type.layout().fields()) {
    sum += digest(seed++, digest_cell(field, field.address_in(record)));
  }
  return sum;
}

std::uint64_t digest_fields(const ComponentRef& ref, std::uint64_t seed) {
  if (ref.patch == nullptr) {
    return ref.record == nullptr ? 0 : digest_fields(*ref.type, ref.record, seed);
  }
  std::uint64_t sum = 0;
  for (const Patch::Entry& entry : ref.patch->entries()) {
    FieldLayout as_value = ref.type->layout().fields()[entry.field];
    as_value.codec = nullptr;
    sum += digest(seed + entry.field, digest_cell(as_value, values_of(entry, 0).first));
  }
  return sum;
}

}  // namespace orrery::detail
