#include "views/list_diff.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "../catch.hpp"

namespace orrery::server {
namespace {

/// Diffs two lists, checks that the hunks turn one into the other, and returns how many elements
/// they add.
template <class V>
std::size_t elements_sent(const std::vector<V>& before, const std::vector<V>& after) {
  const Shape shape = Shape::list(type_of(V{}));
  const auto pack = [](const std::vector<V>& list) {
    PackedWriter writer;
    writer.count(list.size());
    for (const V& element : list) writer.value(element);
    return writer.finish();
  };
  const Packed old = pack(before);
  const Packed now = pack(after);
  const auto hunks = diff_lists(Elements({shape, old}), Elements({shape, now}), SIZE_MAX).value();

  std::vector<V> patched = before;
  std::size_t sent = 0;
  for (const Hunk& hunk : hunks) {
    const auto at = static_cast<std::ptrdiff_t>(hunk.after);
    const auto place =
        patched.erase(patched.begin() + at,
                      std::next(patched.begin() + at, static_cast<std::ptrdiff_t>(hunk.removed)));
    const auto added = std::span(after).subspan(hunk.after, hunk.added);
    patched.insert(place, added.begin(), added.end());
    sent += hunk.added;
  }
  REQUIRE(patched == after);
  return sent;
}

}  // namespace

TEST_CASE("a list's hunks rebuild it, and send about as many elements as were put in") {
  std::minstd_rand random(1);
  for (int round = 0; round < 1000; ++round) {
    const unsigned kinds = round % 2 == 0 ? 2 : 1000;
    std::vector<std::uint64_t> before(random() % 100);
    for (std::uint64_t& element : before) element = random() % kinds;
    std::vector<std::uint64_t> after = before;
    const std::size_t changes = random() % 6;
    for (std::size_t i = 0; i < changes; ++i) {
      auto place = after.begin() + static_cast<std::ptrdiff_t>(random() % (after.size() + 1));
      if (place != after.end() && random() % 2 == 0) place = after.erase(place);
      if (random() % 2 == 0) after.insert(place, random() % kinds);
    }
    CAPTURE(before, after);
    CHECK(elements_sent(before, after) <= changes + 2);

    const auto as_text = [](const std::vector<std::uint64_t>& numbers) {
      std::vector<std::string> texts;
      texts.reserve(numbers.size());
      for (const std::uint64_t number : numbers) texts.emplace_back(number % 7, 'x');
      return texts;
    };
    elements_sent(as_text(before), as_text(after));
  }
}

TEST_CASE("a queue that has turned over in part sends only its new elements") {
  std::vector<std::uint32_t> before(10'000);
  std::vector<std::uint32_t> after(before.size());
  std::iota(before.begin(), before.end(), 0);
  std::iota(after.begin(), after.end(), 200);
  CHECK(elements_sent(before, after) == 200);
  std::ranges::reverse(after);
  CHECK(elements_sent(before, after) <= after.size());
}

}  // namespace orrery::server
