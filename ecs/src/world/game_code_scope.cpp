#include "world/game_code_scope.hpp"

#include <utility>

#include "world/event_queue.hpp"

namespace orrery::detail {
namespace {

// With this model, reading it never calls the dynamic loader, which a signal handler must not do.
[[gnu::tls_model("initial-exec")]] thread_local GameCodeScope* innermost_scope = nullptr;

}  // namespace

GameCodeScope::GameCodeScope(Kind kind, std::string_view plugin, std::string_view name)
    : outer_(innermost_scope), kind_(kind), plugin_(plugin), name_(name) {
  innermost_scope = this;
}

GameCodeScope::~GameCodeScope() { innermost_scope = outer_; }

GameCodeScope* GameCodeScope::current() { return innermost_scope; }

void GameCodeScope::note_reader(EventReader& reader) {
  if (readers_ == &reader) return;
  for (EventReader* later = readers_; later != nullptr; later = later->taken_before) {
    if (later->taken_before == &reader) later->taken_before = reader.taken_before;
  }
  reader.taken_before = std::exchange(readers_, &reader);
}

host::GameCodeSite GameCodeScope::site() const {
  host::GameCodeSite site{kind_, plugin_, name_, rows_};
  const GameCodeScope* scope = this;
  while (scope != nullptr && !scope->find_input(site)) scope = scope->outer_;
  return site;
}

bool GameCodeScope::find_input(host::GameCodeSite& site) const {
  const auto take = [&](const EventQueue& queue, const void* record) {
    site.input = queue.identify(record);
    if (!site.input) return false;
    site.input_sender = queue.origin_of(record).culprit();
    site.input_type = &queue.type();
    site.input_record = record;
    return true;
  };
  if (queue_ != nullptr) return take(*queue_, record_);
  for (const EventReader* reader = readers_; reader != nullptr; reader = reader->taken_before) {
    if (reader->processing && take(*reader->queue, reader->queue->in_hand(*reader))) return true;
  }
  return false;
}

}  // namespace orrery::detail

std::optional<orrery::host::GameCodeSite> orrery::host::current_game_code() noexcept {
  const detail::GameCodeScope* const scope = detail::GameCodeScope::current();
  return scope == nullptr ? std::nullopt : std::optional(scope->site());
}
