#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/patch.hpp"
#include "orrery/timer.hpp"
#include "schema/type_registry.hpp"
#include "storage/record_arena.hpp"
#include "world/receipt_state.hpp"

namespace orrery::detail {

class EventQueue;

/// One queued change or event. Its values are in the CommandBuffer that holds it.
struct Command {
  enum class Op : std::uint8_t {
    spawn,
    despawn,
    set,
    remove,
    relate,
    unrelate,
    emit,
    set_timer,
    dropped
  };

  Op op;
  /// 1 + the index in the buffer of a tracked event's receipt, or of a timer's timing; otherwise 0.
  std::uint32_t attachment = 0;
  /// For an event, its sender, and for a timer its owner.
  Entity entity;
  Entity target;
  std::uint32_t first_ref = 0;
  std::uint32_t ref_count = 0;
};

/// Holds changes and events that wait to be applied, with copies of their values. Only one thread
/// fills a buffer. Clearing it keeps its memory.
class alignas(64) CommandBuffer {
 public:
  struct Timing {
    TimerDelay delay;
    bool repeats;
  };

  explicit CommandBuffer(const TypeRegistry& registry) : registry_(registry) {}
  CommandBuffer(const CommandBuffer&) = delete;
  CommandBuffer& operator=(const CommandBuffer&) = delete;
  ~CommandBuffer() { clear(); }

  [[nodiscard]] const TypeRegistry& registry() const { return registry_; }

  /// Appends a command, with a copy of row `row` of each of `refs`.
  void push(const Command& command, std::span<const ComponentRef> refs = {}, std::size_t row = 0);
  /// Appends a system's spawn, and returns its placeholder.
  [[nodiscard]] Entity push_spawn(std::span<const ComponentRef> refs);
  /// Appends a system's set.
  void push_set(Entity entity, std::span<const ComponentRef> refs);
  void push_timer(const ComponentRef& event, Timing timing, Entity owner);
  /// Fails the events that the system had in hand when it queued this spawn, set or timer.
  void fail_causes_of(const Command& command, std::string_view reason) const;
  /// Stores a receipt, and returns the value for `Command::attachment`.
  [[nodiscard]] std::uint32_t keep_receipt(std::shared_ptr<ReceiptState> receipt);

  [[nodiscard]] std::span<Command> commands() { return commands_; }
  /// Returns the command's values. The buffer owns their records, so they may be written.
  [[nodiscard]] std::span<ComponentRef> refs(const Command& command) {
    return std::span(refs_).subspan(command.first_ref, command.ref_count);
  }
  [[nodiscard]] std::shared_ptr<ReceiptState> receipt(const Command& command) const {
    return command.attachment == 0 ? nullptr : receipts_[command.attachment - 1];
  }
  [[nodiscard]] Timing timing(const Command& timer) const { return timings_[timer.attachment - 1]; }

  void clear();

  /// The ids that `push_spawn` returns are `first`, `first + step` and so on.
  struct Placeholders {
    std::uint64_t first = 0;
    std::uint64_t step = 0;
    std::uint64_t count = 0;
  };
  Placeholders placeholders;
  /// A command that playback could not apply.
  struct Rejection {
    const Command* command;
    std::string why;
  };
  std::vector<Rejection> rejections;

 private:
  /// An event that was in hand when a command that can fail was queued.
  struct EventInHand {
    std::size_t command;
    EventQueue* queue;
    std::uint64_t event;
  };

  void note_causes_of_last();
  void push_ref(const ComponentRef& ref, std::size_t row);
  /// Copies a patch, a record of a resolved type, or a struct that owns memory.
  [[nodiscard]] ComponentRef copy_of(ComponentRef ref, std::size_t row);

  const TypeRegistry& registry_;
  std::vector<Command> commands_;
  std::vector<ComponentRef> refs_;
  std::vector<std::shared_ptr<ReceiptState>> receipts_;
  std::vector<Timing> timings_;
  /// Sorted by command.
  std::vector<EventInHand> causes_;
  std::forward_list<Patch> patches_;
  RecordArena records_;
  /// Whether any record may need its destructor.
  bool destroys_records_ = false;
};

}  // namespace orrery::detail
