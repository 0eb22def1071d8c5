#include "query/lent_columns.hpp"

#include <algorithm>

#include "orrery/detail/whole_param.hpp"

namespace orrery::detail {

std::byte* LentColumns::lend(RowRange rows, const Type& type, const FieldLayout& field,
                             bool writes) {
  if (find(field) == nullptr) {
    if (lent_ == loans_.size()) loans_.emplace_back();
    Loan& loan = loans_[lent_];
    loan.copy.resize(std::size_t{rows.count} * field.bytes);
    loan.field = &field;
    loan.source = rows.chunk->cells(type, field, rows.row);
    loan.writes = false;
    copy_cells(field.bytes, {loan.copy.data(), field.bytes}, loan.source, rows.count);
    ++lent_;
  }
  Loan& loan = *std::ranges::find(loans_, &field, &Loan::field);
  if (writes) lend_rows(type);
  loan.writes = loan.writes || writes;
  return loan.copy.data();
}

void LentColumns::lend_rows(const Type& type) {
  if (std::ranges::count(written_, &type) == 0) written_.push_back(&type);
}

std::byte* LentColumns::find(const FieldLayout& field) {
  const std::span<Loan> lent(loans_.data(), lent_);
  const auto found = std::ranges::find(lent, &field, &Loan::field);
  return found == lent.end() ? nullptr : found->copy.data();
}

void LentColumns::return_all(const IterContext& iter) noexcept {
  for (Loan& loan : std::span(loans_.data(), std::exchange(lent_, 0))) {
    if (!loan.writes) continue;
    const std::size_t width = loan.field->bytes;
    copy_cells(width, loan.source, {loan.copy.data(), width}, iter.end - iter.begin);
  }
  for (const Type* type : written_) digest_whole_rows(iter, *type);
  written_.clear();
}

}  // namespace orrery::detail
