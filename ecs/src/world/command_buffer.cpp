#include "world/command_buffer.hpp"

#include <algorithm>
#include <utility>

#include "orrery/commands.hpp"
#include "orrery/events.hpp"
#include "schema/kinds.hpp"
#include "schema/parts.hpp"
#include "schema/refusals.hpp"

namespace orrery {
namespace detail {

void CommandBuffer::push(Command command, std::span<const Part> parts, std::size_t row) {
  command.first_part = static_cast<std::uint32_t>(parts_.size());
  command.part_count = static_cast<std::uint32_t>(parts.size());
  for (const Part& part : parts) parts_.push_back(copy_of(part, row));
  commands_.push_back(command);
}

std::uint32_t CommandBuffer::keep(std::shared_ptr<ReceiptState> receipt) {
  receipts_.push_back(std::move(receipt));
  return static_cast<std::uint32_t>(receipts_.size());
}

void CommandBuffer::clear() {
  for (const Part& part : parts_) {
    void* const record = const_cast<void*>(part.record);
    if (record == nullptr) continue;
    if (part.key == nullptr) {
      part.type->layout().destroy(record);
    } else if (part.key->destroy != nullptr) {
      part.key->destroy(record);
    }
  }
  commands_.clear();
  parts_.clear();
  receipts_.clear();
  patches_.clear();
  pages_used_ = 0;
  unused_bytes_ = 0;
}

Part CommandBuffer::copy_of(Part part, std::size_t row) {
  if (part.patch != nullptr) {
    Patch& copy = patches_.emplace_front(*part.type);
    for (const Patch::Entry& entry : part.patch->entries()) {
      copy.set(entry.field, entry.values.at(entry.shared ? 0 : row));
    }
    return part_of_patch(copy);
  }
  if (part.record == nullptr) return part;

  const void* const from = static_cast<const std::byte*>(part.record) + row * part.stride;
  if (part.type != nullptr) {
    const Layout& layout = part.type->layout();
    void* const record = allocate(layout.size(), layout.alignment());
    layout.copy(record, from);
    return part_of_record(*part.type, record);
  }
  void* const record = allocate(part.key->size, part.key->alignment);
  if (part.key->copy != nullptr) {
    part.key->copy(record, from);
  } else {
    std::memcpy(record, from, part.key->size);
  }
  return {.key = part.key, .record = record};
}

void* CommandBuffer::allocate(std::size_t bytes, std::size_t alignment) {
  while (std::align(alignment, bytes, unused_, unused_bytes_) == nullptr) {
    if (pages_used_ == pages_.size()) {
      const std::size_t usual = std::size_t{256} << std::min<std::size_t>(pages_.size(), 10);
      pages_.emplace_back(std::max(usual, bytes + alignment));
    }
    unused_ = pages_[pages_used_].data();
    unused_bytes_ = pages_[pages_used_++].size();
  }
  unused_bytes_ -= bytes;
  return std::exchange(unused_, static_cast<std::byte*>(unused_) + bytes);
}

void queue_event(CommandBuffer& buffer, const Type& type, const void* record) {
  const Part part = part_of_record(type, record);
  buffer.push({Command::Op::emit}, {&part, 1});
}

Receipt queue_tracked_event(CommandBuffer& buffer, const Type& type, const void* record) {
  auto state = std::make_shared<ReceiptState>();
  const Part part = part_of_record(type, record);
  buffer.push({Command::Op::emit, buffer.keep(state)}, {&part, 1});
  return Receipt(std::move(state));
}

}  // namespace detail

using detail::Command;

Entity Commands::spawn_parts(std::span<const detail::Part> parts) const {
  const Entity placeholder(buffer_->next_placeholder);
  buffer_->push({.op = Command::Op::spawn, .entity = placeholder}, parts);
  ++buffer_->next_placeholder;
  return placeholder;
}

void Commands::despawn(Entity entity) const {
  buffer_->push({.op = Command::Op::despawn, .entity = entity});
}

void Commands::set(Entity entity, const Value& component) const {
  const Type& type = buffer_->registry().own(&component.type());
  detail::require_component(type);
  const detail::Part part = detail::part_of_record(type, component.record());
  set_parts(entity, {&part, 1});
}

void Commands::set_parts(Entity entity, std::span<const detail::Part> parts) const {
  buffer_->push({.op = Command::Op::set, .entity = entity}, parts);
}

void Commands::remove_part(Entity entity, const detail::Part& part) const {
  if (part.type != nullptr) detail::require_attachable(buffer_->registry().own(part.type));
  buffer_->push({.op = Command::Op::remove, .entity = entity}, {&part, 1});
}

void Commands::relate_part(Entity source, Entity target, const detail::Part& part) const {
  buffer_->push({.op = Command::Op::relate, .entity = source, .target = target}, {&part, 1});
}

void Commands::unrelate_part(Entity source, Entity target, const detail::Part& part) const {
  buffer_->push({.op = Command::Op::unrelate, .entity = source, .target = target}, {&part, 1});
}

}  // namespace orrery
