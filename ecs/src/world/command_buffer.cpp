#include "world/command_buffer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "orrery/commands.hpp"
#include "orrery/events.hpp"
#include "schema/component_ref_fields.hpp"
#include "schema/errors.hpp"
#include "schema/kinds.hpp"
#include "world/event_queue.hpp"
#include "world/game_code_scope.hpp"

namespace orrery {
namespace detail {

[[gnu::always_inline]] inline void CommandBuffer::push_ref(const ComponentRef& ref,
                                                           std::size_t row) {
  const TypeKey* const key = ref.key;
  if (ref.type != nullptr || ref.patch != nullptr || key->copy != nullptr) [[unlikely]] {
    destroys_records_ = true;
    return refs_.push_back(copy_of(ref, row));
  }
  void* record = nullptr;
  if (ref.record != nullptr) {
    record = records_.allocate(key->size, key->alignment);
    // A tag takes one byte, which is not worth a call.
    key->size == 1 ? std::memcpy(record, record_of(ref, row), 1)
                   : std::memcpy(record, record_of(ref, row), key->size);
  }
  ComponentRef& copy = refs_.emplace_back();
  copy.key = key;
  copy.record = record;
}

// The structs are built in place, because copying one that was just written field by field stalls
// the CPU for longer than all the rest takes.
void CommandBuffer::push(const Command& command, std::span<const ComponentRef> refs,
                         std::size_t row) {
  const auto first_ref = static_cast<std::uint32_t>(refs_.size());
  for (const ComponentRef& ref : refs) push_ref(ref, row);
  Command& pushed = commands_.emplace_back();
  pushed.op = command.op;
  pushed.attachment = command.attachment;
  pushed.entity = command.entity;
  pushed.target = command.target;
  pushed.first_ref = first_ref;
  pushed.ref_count = static_cast<std::uint32_t>(refs.size());
}

Entity CommandBuffer::push_spawn(std::span<const ComponentRef> refs) {
  const Entity placeholder(placeholders.first + placeholders.count * placeholders.step);
  push({.op = Command::Op::spawn, .entity = placeholder}, refs);
  ++placeholders.count;
  note_causes_of_last();
  return placeholder;
}

void CommandBuffer::push_set(Entity entity, std::span<const ComponentRef> refs) {
  push({.op = Command::Op::set, .entity = entity}, refs);
  note_causes_of_last();
}

void CommandBuffer::push_timer(const ComponentRef& event, Timing timing, Entity owner) {
  timings_.push_back(timing);
  push({Command::Op::set_timer, static_cast<std::uint32_t>(timings_.size()), owner}, {&event, 1});
  note_causes_of_last();
}

void CommandBuffer::note_causes_of_last() {
  const GameCodeScope* const scope = GameCodeScope::current();
  for (const EventReader* reader = scope == nullptr ? nullptr : scope->latest_reader();
       reader != nullptr; reader = reader->taken_before) {
    if (!reader->processing) continue;
    causes_.push_back({commands_.size() - 1, reader->queue, reader->next - 1});
  }
}

void CommandBuffer::fail_causes_of(const Command& command, std::string_view reason) const {
  const auto index = static_cast<std::size_t>(&command - commands_.data());
  auto cause = std::ranges::lower_bound(causes_, index, {}, &EventInHand::command);
  for (; cause != causes_.end() && cause->command == index; ++cause) {
    cause->queue->fail(cause->event, reason);
  }
}

std::uint32_t CommandBuffer::keep_receipt(std::shared_ptr<ReceiptState> receipt) {
  receipts_.push_back(std::move(receipt));
  return static_cast<std::uint32_t>(receipts_.size());
}

void CommandBuffer::clear() {
  for (const ComponentRef& ref : std::span(refs_).first(destroys_records_ ? refs_.size() : 0)) {
    void* const record = const_cast<void*>(ref.record);
    if (record == nullptr) continue;
    if (ref.key == nullptr) {
      ref.type->layout().destroy(record);
    } else if (ref.key->destroy != nullptr) {
      ref.key->destroy(record);
    }
  }
  destroys_records_ = false;
  commands_.clear();
  refs_.clear();
  receipts_.clear();
  timings_.clear();
  causes_.clear();
  rejections.clear();
  patches_.clear();
  records_.clear();
}

ComponentRef CommandBuffer::copy_of(ComponentRef ref, std::size_t row) {
  if (ref.patch != nullptr) {
    Patch& copy = patches_.emplace_front(*ref.type);
    for (const Patch::Entry& entry : ref.patch->entries()) {
      copy.set(entry.field, entry.values.at(entry.shared ? 0 : row));
    }
    return ref_to_patch(copy);
  }
  if (ref.record == nullptr) return ref;

  const void* const from = static_cast<const std::byte*>(ref.record) + row * ref.stride;
  if (ref.type != nullptr) {
    const Layout& layout = ref.type->layout();
    void* const record = records_.allocate(layout.size(), layout.alignment());
    layout.copy(record, from);
    return ref_to_record(*ref.type, record);
  }
  void* const record = records_.allocate(ref.key->size, ref.key->alignment);
  ref.key->copy(record, from);
  return {.key = ref.key, .record = record};
}

void queue_event(CommandBuffer& buffer, const Type& type, const void* record, Entity sender) {
  const ComponentRef ref = ref_to_record(type, record);
  buffer.push({.op = Command::Op::emit, .entity = sender}, {&ref, 1});
}

Receipt queue_tracked_event(CommandBuffer& buffer, const Type& type, const void* record,
                            Entity sender) {
  auto state = std::make_shared<ReceiptState>();
  const ComponentRef ref = ref_to_record(type, record);
  buffer.push({Command::Op::emit, buffer.keep_receipt(state), sender}, {&ref, 1});
  return Receipt(std::move(state));
}

}  // namespace detail

using detail::Command;

Entity Commands::spawn_refs(std::span<const detail::ComponentRef> refs) const {
  return buffer_->push_spawn(refs);
}

void Commands::despawn(Entity entity) const {
  buffer_->push({.op = Command::Op::despawn, .entity = entity});
}

void Commands::set(Entity entity, const Value& component) const {
  const Type& type = buffer_->registry().require_own(&component.type());
  detail::require_component(type);
  const detail::ComponentRef ref = detail::ref_to_record(type, component.record());
  set_refs(entity, {&ref, 1});
}

void Commands::set_refs(Entity entity, std::span<const detail::ComponentRef> refs) const {
  buffer_->push_set(entity, refs);
}

void Commands::timer_ref(const detail::ComponentRef& event, TimerDelay delay, bool repeats,
                         Entity owner) const {
  buffer_->push_timer(event, {delay, repeats}, owner);
}

void Commands::remove_ref(Entity entity, const detail::ComponentRef& ref) const {
  if (ref.type != nullptr) detail::require_attachable(buffer_->registry().require_own(ref.type));
  buffer_->push({.op = Command::Op::remove, .entity = entity}, {&ref, 1});
}

void Commands::relate_ref(Entity source, Entity target, const detail::ComponentRef& ref) const {
  buffer_->push({.op = Command::Op::relate, .entity = source, .target = target}, {&ref, 1});
}

void Commands::unrelate_ref(Entity source, Entity target, const detail::ComponentRef& ref) const {
  buffer_->push({.op = Command::Op::unrelate, .entity = source, .target = target}, {&ref, 1});
}

}  // namespace orrery
