#include "world/transaction_manager.hpp"

#include "schema/errors.hpp"
#include "world/world_core.hpp"

namespace orrery {
namespace detail {

void TransactionManager::require_closed(const char* what) const {
  if (!open()) return;
  throw failed_precondition(std::string("a handler cannot ") + what +
                            ", since a refusal could not undo that");
}

void TransactionManager::roll_back() {
  log_.recording = false;
  log_.roll_back();
  outbox_.roll_back();
  for (; !emitted_.empty(); emitted_.pop_back()) emitted_.back()->take_back_last();
  if (current_write_digest != nullptr) current_write_digest->roll_back_to(digest_before_);
}

}  // namespace detail

Transaction::Transaction(World& world)
    : World(world, SameWorld{}), delivery_(&detail::WorldCore::of(world).transactions.delivery) {}

void Transaction::refuse(std::string_view reason) const {
  detail::TransactionManager& transactions = detail::WorldCore::of(*this).transactions;
  if (!transactions.open()) throw detail::failed_precondition("only a handler can refuse");
  if (!transactions.refusal) transactions.refusal = reason;
  throw detail::Refusal{};  // NOLINT(hicpp-exception-baseclass)
}

void detail::reply_to_delivery(const Transaction& transaction, const void* value) {
  const TransactionManager& transactions = WorldCore::of(transaction).transactions;
  if (!transactions.refusal) transactions.delivery.event.reply(value);
}

}  // namespace orrery
