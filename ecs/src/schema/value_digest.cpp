#include "schema/value_digest.hpp"

#include <algorithm>

#include "schema/bulk_digest.hpp"
#include "schema/component_ref_fields.hpp"
#include "schema/digest.hpp"

namespace orrery::detail {
namespace {

/// All placeholders give one id, since theirs depend on how systems and jobs are numbered. The
/// entity that replaces one is digested then.
std::uint64_t id_to_digest(const std::byte* cell) {
  return std::min(load<Entity>(cell).id(), std::uint64_t{1} << 63);
}

std::uint64_t digest_cell(const FieldLayout& field, const std::byte* cell) {
  if (owns_memory(field.type)) return digest_bytes(content_of(field.type, field.bytes, cell));
  if (field.type == FieldType::entity) return id_to_digest(cell);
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
    sum += digest(row, id_to_digest(cells + row * sizeof(Entity)));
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
  if (ref.record == nullptr && ref.patch == nullptr) return 0;
  const FieldLayout* const first = ref.type->layout().fields().data();
  std::uint64_t sum = 0;
  each_given_field(ref, 0, [&](const FieldLayout& field, const std::byte* cell, std::size_t) {
    sum += digest(seed + static_cast<std::uint64_t>(&field - first), digest_cell(field, cell));
  });
  return sum;
}

}  // namespace orrery::detail
