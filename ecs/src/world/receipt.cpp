#include "schema/errors.hpp"
#include "world/game_code_scope.hpp"
#include "world/receipt_state.hpp"

namespace orrery {
namespace {

void require_outside_game_code() {
  if (detail::GameCodeScope::current() == nullptr) return;
  throw detail::failed_precondition(
      "a system or an observer cannot wait for a verdict, since the tick would never end; "
      "ask verdict() in a later tick");
}

}  // namespace

void detail::ReceiptState::cancel(std::string_view reason) {
  if (has(cancelled)) return;
  cancel_reason_ = reason;
  publish(cancelled);
}

void detail::ReceiptState::complete(Verdict verdict) {
  if (has(completed)) return;
  verdict_ = std::move(verdict);
  publish(completed);
}

void detail::ReceiptState::publish(std::uint32_t change) {
  flags_ += change;
  flags_.notify_all();
}

void detail::ReceiptState::wait_for_any(std::uint32_t flags, const std::stop_token& stop) {
  require_outside_game_code();
  const std::stop_callback wake(stop, [this] { publish(one_stop); });
  for (std::uint32_t seen = flags_; (seen & flags) == 0 && !stop.stop_requested(); seen = flags_) {
    flags_.wait(seen);
  }
}

std::optional<Verdict> Receipt::verdict() const {
  if (!state_->has(detail::ReceiptState::completed)) return std::nullopt;
  return state_->verdict_;
}

std::optional<Verdict> Receipt::wait(const std::stop_token& stop) const {
  state_->wait_for_any(detail::ReceiptState::completed, stop);
  return verdict();
}

std::optional<std::string> Receipt::wait_cancelled(const std::stop_token& stop) const {
  state_->wait_for_any(detail::ReceiptState::cancelled | detail::ReceiptState::completed, stop);
  if (!state_->has(detail::ReceiptState::cancelled)) return std::nullopt;
  return state_->cancel_reason_;
}

}  // namespace orrery
