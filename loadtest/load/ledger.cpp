#include "load/ledger.hpp"

#include <stdexcept>

namespace orrery::load {
namespace {

constexpr std::int64_t largest_payment = 100;

bool lacks_gold(const v1::Verdict& verdict) {
  return verdict.outcome() == v1::Verdict::OUTCOME_CANCELLED &&
         verdict.reason() == "not enough gold";
}

}  // namespace

std::int64_t total_of(const Balances& balances) {
  std::int64_t total = 0;
  for (const auto& [account, gold] : balances) total += gold;
  return total;
}

Ledger::Ledger(const Balances& opening) : total_(total_of(opening)) {
  if (opening.empty()) throw std::runtime_error("the bank has no accounts");
  for (const auto& [account, gold] : opening) {
    accounts_.push_back(account);
    gold_.push_back(gold);
  }
}

Ledger::Transfers Ledger::draw(std::size_t count, double refused, std::mt19937_64& random) const {
  std::uniform_int_distribution<std::uint32_t> account(0, accounts_.size() - 1);
  std::uniform_int_distribution<std::int64_t> payment(1, largest_payment);
  std::bernoulli_distribution overdraws(refused);
  Transfers transfers(count);
  for (Transfer& transfer : transfers) {
    transfer = {account(random), account(random), overdraws(random) ? total_ + 1 : payment(random)};
  }
  return transfers;
}

v1::EmitRequest Ledger::request_for(const Transfers& transfers) const {
  v1::EmitRequest request;
  v1::InputBatch& batch = *request.add_batches();
  batch.set_type("Transfer");
  v1::Column& to = *batch.add_columns();
  to.set_field("Transfer.to");
  v1::Column& gold = *batch.add_columns();
  gold.set_field("Transfer.gold");
  const auto count = static_cast<int>(transfers.size());
  batch.mutable_senders()->Reserve(count);
  to.mutable_entities()->Reserve(count);
  gold.mutable_ints()->Reserve(count);
  for (const Transfer& transfer : transfers) {
    batch.add_senders(accounts_[transfer.from]);
    to.add_entities(accounts_[transfer.to]);
    gold.add_ints(transfer.gold);
  }
  return request;
}

void Ledger::settle(const Transfers& transfers, const v1::EmitResponse& response) {
  if (response.batches_size() != 1 || response.batches(0).count() != transfers.size() ||
      response.batches(0).rows_size() != response.batches(0).verdicts_size()) {
    counts_.wrong += transfers.size();
    return;
  }
  const v1::BatchVerdicts& batch = response.batches(0);
  int listed = 0;
  for (std::size_t row = 0; row < transfers.size(); ++row) {
    const Transfer& transfer = transfers[row];
    const bool overdraws = transfer.gold > total_;
    if (listed < batch.rows_size() && batch.rows(listed) == row) {
      ++counts_.refused;
      if (!lacks_gold(batch.verdicts(listed++)) || !overdraws) ++counts_.wrong;
    } else if (overdraws) {
      ++counts_.wrong;
    } else {
      ++counts_.accepted;
      gold_[transfer.from] -= transfer.gold;
      gold_[transfer.to] += transfer.gold;
    }
  }
  counts_.wrong += batch.rows_size() - listed;
}

std::uint64_t Ledger::mismatches(const Balances& actual) const {
  std::uint64_t shared = 0;
  std::uint64_t equal = 0;
  for (std::size_t i = 0; i < accounts_.size(); ++i) {
    const auto found = actual.find(accounts_[i]);
    if (found == actual.end()) continue;
    ++shared;
    if (found->second == gold_[i]) ++equal;
  }
  return accounts_.size() + actual.size() - shared - equal;
}

}  // namespace orrery::load
