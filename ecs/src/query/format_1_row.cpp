#include "orrery/detail/format_1_row.hpp"

#include "orrery/detail/component_params.hpp"
#include "query/scratch.hpp"
#include "storage/storage.hpp"

namespace orrery::detail {

Format1Row::Format1Row(const Storage& storage, const Type& type, const IterContext& iter)
    : type_(type), scratch_(iter.scratch) {
  if (!storage.format_1) return;
  loaded_ = scratch_->borrow(type);
  copy_ = scratch_->borrow(type);
}

Format1Row::~Format1Row() {
  if (!active()) return;
  scratch_->release(loaded_);
  scratch_->release(copy_);
}

void* Format1Row::load(void* stored) {
  stored_ = stored;
  std::memcpy(loaded_, stored, type_.layout().size());
  return std::memcpy(copy_, stored, type_.layout().size());
}

bool Format1Row::store() {
  void* const stored = std::exchange(stored_, nullptr);
  if (stored == nullptr || type_.layout().equal(copy_, loaded_)) return false;
  const auto differs = [&](const FieldLayout& field, const void* record) {
    return !field.same(field.address_in(record), field.address_in(loaded_));
  };
  for (const FieldLayout& field : type_.layout().fields()) {
    if (differs(field, copy_) && differs(field, stored)) throw_written_twice(type_);
  }
  for (const FieldLayout& field : type_.layout().fields()) {
    if (differs(field, copy_)) field.assign(field.address_in(stored), field.address_in(copy_));
  }
  return true;
}

}  // namespace orrery::detail
