#include "views/nearest.hpp"

#include <array>
#include <bit>

namespace orrery::server {

// A histogram first narrows the choice to a few, since comparing all of them mispredicts most
// branches.
double nth_smallest(std::span<const double> distances, std::size_t kept) {
  // The bits of such doubles have the same order. A bucket is 1/64 of a power of two, and the first
  // holds the farthest.
  constexpr std::uint64_t buckets = 256;
  constexpr int bucket_shift = 46;
  const auto bits_of = [](double distance) { return std::bit_cast<std::uint64_t>(distance); };
  std::uint64_t farthest = 0;
  for (const double distance : distances) farthest = std::max(farthest, bits_of(distance));
  const auto bucket_of = [&](double distance) {
    return std::min((farthest - bits_of(distance)) >> bucket_shift, buckets - 1);
  };
  std::array<std::uint32_t, buckets> counts{};
  for (const double distance : distances) ++counts[bucket_of(distance)];

  std::size_t surplus = distances.size() - kept;
  std::size_t border = 0;
  for (; counts[border] <= surplus; ++border) surplus -= counts[border];
  std::vector<double> close_calls;
  close_calls.reserve(counts[border]);
  for (const double distance : distances) {
    if (bucket_of(distance) == border) close_calls.push_back(distance);
  }
  const auto nth = close_calls.end() - 1 - static_cast<std::ptrdiff_t>(surplus);
  std::ranges::nth_element(close_calls, nth);
  return *nth;
}

}  // namespace orrery::server
