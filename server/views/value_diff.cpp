#include "views/value_diff.hpp"

#include <algorithm>

#include "state/value_size.hpp"
#include "views/list_diff.hpp"

namespace orrery::server {
namespace {

/// Collects the edits for one value. At every level it keeps the edits of the parts only if they
/// are smaller than one that sets the whole.
class ValueDiffer {
 public:
  /// The bound on edits keeps their memory within a few times the value's.
  explicit ValueDiffer(std::size_t value_bytes)
      : max_edits_(std::max<std::size_t>(65'536, value_bytes / 32)) {}

  /// Adds the edits of the parts and returns true, unless it is cheaper to send the whole. Each way
  /// also costs its heading.
  bool edit_parts(PackedView before, PackedView after, std::size_t parts_heading,
                  std::size_t whole_heading) {
    const auto edits_before = std::ssize(edits_);
    const std::size_t bytes_before = bytes_;
    if (diff_parts(before, after)) {
      const std::size_t spent = parts_heading + bytes_ - bytes_before;
      if (spent < whole_heading || is_larger_on_wire(after, spent - whole_heading)) return true;
    }
    edits_.erase(edits_.begin() + edits_before, edits_.end());
    bytes_ = bytes_before;
    return false;
  }

  DeltaEdits take() { return std::move(edits_); }

 private:
  using EditKind = DeltaEdit::Kind;

  /// Returns false if the values cannot be told apart by their parts.
  bool diff_parts(PackedView before, PackedView after) {
    switch (after.shape().kind()) {
      case Shape::Kind::scalar:
        return false;
      case Shape::Kind::optional:
        return before.size() != 0 && after.size() != 0 && diff_parts(before[0], after[0]);
      case Shape::Kind::structure:
        for (auto old = before.begin(), now = after.begin(); now != PackedView::end();
             ++old, ++now) {
          diff(after.shape().members()[now.index()].name, *old, *now);
        }
        return true;
      case Shape::Kind::map:
        return diff_entries(before, after);
      default:
        return diff_elements(before, after);
    }
  }

  void diff(const std::string& step, PackedView before, PackedView after) {
    if (same_bytes(before.bytes(), after.bytes())) return;
    path_.push_back(step);
    if (!edit_parts(before, after, 0, edit_bytes(path_))) {
      add({EditKind::set, path_, after}, wire_bytes(after));
    }
    path_.pop_back();
  }

  bool diff_entries(PackedView before, PackedView after) {
    PackedView::Iterator old = before.begin();
    PackedView::Iterator now = after.begin();
    while (old != PackedView::end() || now != PackedView::end()) {
      bool in_old = old != PackedView::end();
      bool in_new = now != PackedView::end();
      if (in_old && in_new && !same_bytes(old.key().bytes(), now.key().bytes())) {
        in_old = key_less(old.key(), now.key());
        in_new = !in_old;
      }
      if (!in_old || !in_new || !same_bytes((*old).bytes(), (*now).bytes())) {
        const std::string key = key_text(in_old ? old.key() : now.key());
        if (is_full() || may_share_spelling(key)) return false;
        diff_entry(key, in_old ? std::optional(*old) : std::nullopt,
                   in_new ? std::optional(*now) : std::nullopt, after);
      }
      if (in_old) ++old;
      if (in_new) ++now;
    }
    return true;
  }

  void diff_entry(const std::string& key, std::optional<PackedView> before,
                  std::optional<PackedView> after, PackedView map) {
    if (before && after) return diff(key, *before, *after);
    path_.push_back(key);
    after ? add({EditKind::set, path_, *after}, wire_bytes(*after))
          : add({EditKind::erase, path_, map}, 0);
    path_.pop_back();
  }

  /// Invalid UTF-8 is sent as U+FFFD, so a client may hold several such keys as one.
  static bool may_share_spelling(const std::string& key) {
    return key.find("\xEF\xBF\xBD") != std::string::npos;
  }

  // Edits apply in ascending order, so each index is that of the new list.
  bool diff_elements(PackedView before, PackedView after) {
    const Elements old(before);
    const Elements now(after);
    const auto hunks = diff_lists(old, now, max_edits_);
    if (!hunks) return false;
    const bool has_parts = now.shape().kind() != Shape::Kind::scalar;
    PartCursor cursor(after);
    for (const Hunk& hunk : *hunks) {
      const bool is_one = hunk.removed == 1 && hunk.added == 1;
      const std::size_t pairs = has_parts || is_one ? std::min(hunk.removed, hunk.added) : 0;
      for (std::size_t i = 0; i < pairs && !is_full(); ++i) {
        diff(std::to_string(hunk.after + i), old[hunk.before + i], now[hunk.after + i]);
      }
      if (is_full()) return false;
      if (hunk.removed == pairs && hunk.added == pairs) continue;
      cursor.advance_to(hunk.after + pairs);
      add({EditKind::splice, path_, after, cursor, hunk.added - pairs, hunk.removed - pairs},
          splice_bytes(now, hunk.after + pairs, hunk.added - pairs));
    }
    return true;
  }

  static std::size_t splice_bytes(const Elements& elements, std::size_t first, std::size_t count) {
    std::size_t bytes = 6;
    if (count != 0 && elements.shape().has_fixed_size()) {
      return bytes + count * (2 + wire_bytes(elements[first]));
    }
    for (std::size_t i = 0; i < count; ++i) bytes += 2 + wire_bytes(elements[first + i]);
    return bytes;
  }

  void add(DeltaEdit edit, std::size_t value_bytes) {
    bytes_ += edit_bytes(path_) + value_bytes;
    edits_.push_back(std::move(edit));
  }

  [[nodiscard]] bool is_full() const { return edits_.size() >= max_edits_; }

  std::size_t max_edits_;
  std::vector<std::string> path_;
  DeltaEdits edits_;
  /// About the size of `edits_` on the wire.
  std::size_t bytes_ = 0;
};

}  // namespace

std::optional<DeltaEdits> diff_values(PackedView before, PackedView after,
                                      std::size_t heading_bytes) {
  if (!can_be_edited(before) || !can_be_edited(after)) return std::nullopt;
  ValueDiffer differ(after.bytes().size());
  if (!differ.edit_parts(before, after, heading_bytes, 0)) return std::nullopt;
  return differ.take();
}

}  // namespace orrery::server
