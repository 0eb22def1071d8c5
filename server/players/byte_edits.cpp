#include "players/byte_edits.hpp"

#include <algorithm>

namespace orrery::server {
namespace {

/// Starting a new edit costs about as much as sending this many bytes again.
constexpr std::size_t min_kept_bytes = 3;

/// Replaces the old bytes from `begin` to `old_end` with the new ones from `begin` to `new_end`.
struct ByteEdit {
  std::size_t begin;
  std::size_t old_end;
  std::size_t new_end;
};

std::size_t first_difference(const std::byte* a, const std::byte* b, std::size_t from,
                             std::size_t end) {
  constexpr std::size_t block = 64;
  while (from + block <= end && std::memcmp(a + from, b + from, block) == 0) from += block;
  while (from < end && a[from] == b[from]) ++from;
  return from;
}

std::vector<ByteEdit> edits_between(std::span<const std::byte> before,
                                    std::span<const std::byte> after) {
  const bool resized = before.size() != after.size();
  if (resized) {
    const auto common =
        std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first -
        before.rbegin();
    before = before.first(before.size() - common);
    after = after.first(after.size() - common);
  }
  std::vector<ByteEdit> edits;
  const auto add = [&](const ByteEdit& edit) {
    if (edits.empty() || edit.begin >= edits.back().old_end + min_kept_bytes) {
      edits.push_back(edit);
    } else {
      edits.back() = {edits.back().begin, edit.old_end, edit.new_end};
    }
  };
  const std::size_t aligned = std::min(before.size(), after.size());
  for (std::size_t at = 0; at < aligned; ++at) {
    at = first_difference(before.data(), after.data(), at, aligned);
    if (at < aligned) add({at, at + 1, at + 1});
  }
  if (resized) add({aligned, before.size(), after.size()});
  return edits;
}

}  // namespace

void write_byte_edits(BitWriter& out, std::span<const std::byte> before,
                      std::span<const std::byte> after) {
  const std::vector<ByteEdit> edits = edits_between(before, after);
  out.uint(edits.size());
  std::size_t done = 0;
  for (const auto& [begin, old_end, new_end] : edits) {
    out.uint(begin - done);
    out.uint(old_end - begin);
    out.uint(new_end - begin);
    out.bytes(after.subspan(begin, new_end - begin));
    done = old_end;
  }
}

}  // namespace orrery::server
