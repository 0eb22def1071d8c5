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
  const std::scoped_lock lock(mutex_);
  cancelled_ = reason;
  changed_.notify_all();
}

void detail::ReceiptState::complete(Verdict verdict) {
  const std::scoped_lock lock(mutex_);
  verdict_ = std::move(verdict);
  changed_.notify_all();
}

std::optional<Verdict> Receipt::verdict() const {
  const std::scoped_lock lock(state_->mutex_);
  return state_->verdict_;
}

std::optional<Verdict> Receipt::wait(const std::stop_token& stop) const {
  require_outside_game_code();
  std::unique_lock lock(state_->mutex_);
  state_->changed_.wait(lock, stop, [this] { return state_->verdict_.has_value(); });
  return state_->verdict_;
}

std::optional<std::string> Receipt::wait_cancelled(const std::stop_token& stop) const {
  require_outside_game_code();
  std::unique_lock lock(state_->mutex_);
  state_->changed_.wait(lock, stop, [this] { return state_->cancelled_ || state_->verdict_; });
  return state_->cancelled_;
}

}  // namespace orrery
