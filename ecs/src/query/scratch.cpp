#include "query/scratch.hpp"

#include "orrery/detail/signature.hpp"

namespace orrery::detail {

void* Scratch::borrow(const Type& type) {
  for (Loan& loan : loans_) {
    if (loan.out || &loan.value.type() != &type) continue;
    loan.out = true;
    return loan.value.record();
  }
  loans_.push_back({Value(type), true});
  return loans_.back().value.record();
}

void Scratch::give_back(void* record) noexcept {
  for (Loan& loan : loans_) {
    if (loan.value.record() == record) loan.out = false;
  }
}

std::uint32_t* spare_stamps(const Job& job, std::size_t count) {
  return job.scratch->spare_stamps(count * job.block->capacity);
}

void* borrow_record(Scratch& scratch, const Type& type) { return scratch.borrow(type); }

void return_record(Scratch& scratch, void* record) noexcept { scratch.give_back(record); }

}  // namespace orrery::detail
