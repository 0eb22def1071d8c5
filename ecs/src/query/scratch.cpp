#include "query/scratch.hpp"

#include <algorithm>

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

void Scratch::match(const Scratch& other) {
  grown(stamps_, other.stamps_.size());
  grown(despawns_, other.despawns_.size());
  const auto type_of_loan = [](const Loan& loan) { return &loan.value.type(); };
  for (const Loan& loan : other.loans_) {
    if (std::ranges::count(loans_, type_of_loan(loan), type_of_loan) <
        std::ranges::count(other.loans_, type_of_loan(loan), type_of_loan)) {
      loans_.push_back({loan.value, false});
    }
  }
}

std::uint32_t* spare_stamps(const Job& job, std::size_t count) {
  return job.scratch->spare_stamps(count * job.block->capacity);
}

void* borrow_record(Scratch& scratch, const Type& type) { return scratch.borrow(type); }

void return_record(Scratch& scratch, void* record) noexcept { scratch.give_back(record); }

}  // namespace orrery::detail
