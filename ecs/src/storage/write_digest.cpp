#include "storage/write_digest.hpp"

#include <algorithm>

#include "orrery/detail/component_params.hpp"
#include "schema/bulk_digest.hpp"
#include "schema/digest.hpp"
#include "storage/archetype.hpp"
#include "storage/relation_store.hpp"

namespace orrery::detail {
namespace {

std::uint64_t digest_field(RowRange rows, const Type& type, const FieldLayout& field) {
  return digest(field.key(),
                digest_column(field, rows.chunk->cell(type, field, rows.row), rows.count));
}

void add_loop_change(const IterContext& iter, RowRange rows, const Type& type,
                     std::uint64_t change) {
  // A job's own loop passes each row once, and only its context has this flag.
  const std::uint64_t pass = iter.digests ? 0 : current_write_digest->count_pass(type);
  current_write_digest->add_change(type, digest(pass, rows.chunk->key + rows.row), change);
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local WriteDigest* current_write_digest =
    nullptr;

std::uint64_t digest_rows(RowRange rows, const Type& type) noexcept {
  if (type.layout().is_whole()) {
    return digest_whole_column(type.layout(), rows.chunk->record(type, rows.row), rows.count);
  }
  std::uint64_t sum = 0;
  for (const FieldLayout& field : type.layout().fields()) sum += digest_field(rows, type, field);
  return sum;
}

void WriteDigest::add(Op op, std::uint64_t subject, const Type* type,
                      std::uint64_t value) noexcept {
  const std::uint64_t what =
      static_cast<std::uint64_t>(op) + (type == nullptr ? 0 : digest(type->name()));
  ordered_ = digest(ordered_, digest(digest(what, subject), value));
}

// The types are summed, since their order in an archetype is that of their registration.
SpawnsDigest digest_spawns(RowRange rows) noexcept {
  std::uint64_t values = 0;
  for (const Type* type : rows.chunk->archetype->types()) {
    values += digest(digest(type->name()), digest_rows(rows, *type));
  }
  const std::span<const Entity> entities(rows.chunk->entities() + rows.row, rows.count);
  return {digest_bytes(std::as_bytes(entities)), values};
}

void WriteDigest::add_change(const Type& type, std::uint64_t place, std::uint64_t change) noexcept {
  changes_ += digest(digest(digest(type.name()) + ordered_, place), change);
}

std::uint64_t WriteDigest::count_pass(const Type& type) {
  const auto found = std::ranges::find(passes_, &type, &Passes::type);
  return ++(found == passes_.end() ? passes_.emplace_back(Passes{&type}) : *found).count;
}

void WriteDigest::borrow_column(RowRange rows, const Type& type, const FieldLayout& field) {
  if (std::ranges::count(column_loans_, &field, &ColumnLoan::field) != 0) return;
  column_loans_.push_back({rows, &type, &field, digest_field(rows, type, field)});
}

void WriteDigest::borrow_link(const Type& type, RelationEntry& link) {
  if (link.borrowed) return;
  link_loans_.push_back({&link, &type, digest_fields(type, link.record())});
  link.borrowed = true;
}

void WriteDigest::settle() noexcept {
  for (const auto& [rows, type, field, before] : column_loans_) {
    const std::uint64_t after = digest_field(rows, *type, *field);
    if (after != before) add_change(*type, rows.chunk->key + rows.row, after);
  }
  for (const auto& [link, type, before] : link_loans_) {
    const std::uint64_t after = digest_fields(*type, link->record());
    if (after != before) add_change(*type, link->source.id(), digest(link->target.id(), after));
    link->borrowed = false;
  }
  column_loans_.clear();
  link_loans_.clear();
}

std::uint64_t WriteDigest::value() const {
  return ordered_ == 0 && changes_ == 0 ? 0 : digest(ordered_, changes_);
}

// The rest of this file implements the functions that the public headers' templates call.

void note_changed_columns(const BoundType& param, const IterContext& iter,
                          const std::uint32_t* fields) noexcept {
  const Type& type = *param.type;
  const RowRange rows = rows_of(iter);
  if (ChangeTicks* const ticks =
          rows.chunk->change_ticks_of({&type, TrackedChange::Kind::changes})) {
    ticks->note(rows.row, rows.count, *param.clock);
  }
  if (current_write_digest == nullptr) return;
  const std::span<const FieldLayout> layouts = type.layout().fields();
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    if ((fields[i / 32] >> i % 32 & 1) != 0) sum += digest_field(rows, type, layouts[i]);
  }
  add_loop_change(iter, rows, type, sum);
}

void digest_whole_rows(const IterContext& iter, const Type& type) noexcept {
  if (current_write_digest == nullptr || iter.chunk->columns(type) == nullptr) return;
  add_loop_change(iter, rows_of(iter), type, digest_rows(rows_of(iter), type));
}

void* borrow_link(const RelationStore& store, void* record) {
  if (current_write_digest != nullptr && record != nullptr) {
    current_write_digest->borrow_link(store.type(), RecordPool<RelationEntry>::header_of(record));
  }
  return record;
}

}  // namespace orrery::detail
