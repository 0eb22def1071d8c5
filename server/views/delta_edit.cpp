#include "views/delta_edit.hpp"

#include <cstring>

#include "base/limits.hpp"
#include "state/value_size.hpp"

namespace orrery::server {
namespace {

/// Whether the keys on some path into the value have more than `limit` bytes together.
bool has_keys_over(PackedView value, std::size_t limit) {
  const Shape& shape = value.shape();
  if (value.bytes().size() <= limit || shape.kind() == Shape::Kind::scalar) return false;
  const bool has_text_keys = shape.key() && !shape.key().has_fixed_size();
  if (!has_text_keys && shape.element() && shape.element().has_fixed_size()) return false;
  for (auto part = value.begin(); part != PackedView::end(); ++part) {
    const std::size_t key = has_text_keys ? part.key().bytes().size() : 0;
    if (key > limit || has_keys_over(*part, limit - key)) return true;
  }
  return false;
}

}  // namespace

PartCursor::PartCursor(PackedView parent) : parent_(parent) {
  const Shape& shape = parent.shape();
  if (shape.key() || !shape.element() || !shape.element().has_fixed_size()) walk_.emplace(parent);
}

std::string PartCursor::step() const {
  const Shape& shape = parent_.shape();
  if (shape.kind() == Shape::Kind::structure) return shape.members()[index_].name;
  return shape.key() ? key_text(walk_->key()) : std::to_string(index_);
}

void PartCursor::advance_to(std::size_t index) {
  while (walk_ && walk_->index() < index) ++*walk_;
  index_ = index;
}

// No value on the wire is under half of its packed size, so a large one need not be measured.
bool is_larger_on_wire(PackedView value, std::size_t bytes) {
  return value.bytes().size() / 2 > bytes || wire_bytes(value) > bytes;
}

std::size_t edit_bytes(std::span<const std::string> path) {
  std::size_t bytes = 4;
  for (const std::string& step : path) bytes += 2 + step.size();
  return bytes;
}

// Invalid UTF-8 can triple a key's size, and a response holds 4 MiB.
bool can_be_edited(PackedView value) { return !has_keys_over(value, mebibyte + 1024); }

bool same_bytes(std::span<const std::byte> a, std::span<const std::byte> b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

}  // namespace orrery::server
