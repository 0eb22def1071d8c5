#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orrery/transaction.hpp"
#include "storage/undo_log.hpp"
#include "storage/write_digest.hpp"
#include "world/commit_notifier.hpp"
#include "world/event_queue.hpp"
#include "world/outbox.hpp"

namespace orrery::detail {

/// Opens and ends a world's transactions, one at a time.
class TransactionManager {
 public:
  TransactionManager(Storage& storage, UndoLog& log, Observers& observers, Outbox& outbox)
      : log_(log), observers_(observers), outbox_(outbox), notifier_(storage, observers) {}

  [[nodiscard]] bool open() const { return log_.recording; }
  /// Throws inside a transaction. `what` is a call that could not be undone, as in "subscribe".
  void require_closed(const char* what) const;

  void begin() {
    log_.recording = true;
    if (current_write_digest != nullptr) digest_before_ = current_write_digest->savepoint();
  }
  /// Notes that the transaction has put an event into the queue.
  void note_emit(EventQueue& queue) { emitted_.push_back(&queue); }
  /// Notifies observers, and keeps the changes.
  void commit() {
    log_.recording = false;
    emitted_.clear();
    if (log_.changes_structure() && !observers_.empty()) notifier_.notify(log_.steps());
    log_.commit();
    if (outbox_.has_uncommitted()) outbox_.commit();
  }
  void roll_back();

  /// What the open transaction is handling.
  Delivery delivery;
  /// Is set by Transaction::refuse, so that a handler cannot catch its refusal and go on to commit.
  std::optional<std::string> refusal;

 private:
  UndoLog& log_;
  Observers& observers_;
  Outbox& outbox_;
  CommitNotifier notifier_;
  std::vector<EventQueue*> emitted_;
  WriteDigest::Savepoint digest_before_;
};

/// What Transaction::refuse throws. It is no std::exception, so that game code which catches those
/// lets it pass.
struct Refusal {};

}  // namespace orrery::detail
