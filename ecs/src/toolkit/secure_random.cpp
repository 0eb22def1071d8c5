// The block function of ChaCha20, as RFC 8439 gives it. It is here so that the library needs no
// other package, and since a journal's replay depends on every bit of it.
#include "orrery/secure_random.hpp"

#include <algorithm>
#include <bit>

namespace orrery {
namespace {

using ChaChaState = std::array<std::uint32_t, 16>;

void quarter_round(ChaChaState& state, int a, int b, int c, int d) {
  const auto mix = [&](int sum, int addend, int rotated, int bits) {
    state[sum] += state[addend];
    state[rotated] = std::rotl(state[rotated] ^ state[sum], bits);
  };
  mix(a, b, d, 16);
  mix(c, d, b, 12);
  mix(a, b, d, 8);
  mix(c, d, b, 7);
}

}  // namespace

void SecureRandom::fill_block() {
  ChaChaState initial{0x61707865, 0x3320646E, 0x79622D32, 0x6B206574};
  std::ranges::copy(secret_, initial.begin() + 4);
  initial[12] = blocks_++;
  initial[13] = substream_;
  initial[14] = static_cast<std::uint32_t>(stream_);
  initial[15] = static_cast<std::uint32_t>(stream_ >> 32);

  ChaChaState state = initial;
  for (int double_round = 0; double_round < 10; ++double_round) {
    for (int i = 0; i < 4; ++i) quarter_round(state, i, 4 + i, 8 + i, 12 + i);
    for (int i = 0; i < 4; ++i) {
      quarter_round(state, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
  }
  for (std::size_t i = 0; i < state.size(); ++i) state[i] += initial[i];
  block_ = std::bit_cast<decltype(block_)>(state);
  used_ = 0;
}

}  // namespace orrery
