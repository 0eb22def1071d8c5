#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "orrery/detail/param.hpp"
#include "orrery/random.hpp"

namespace orrery {

/// The key of a world's SecureRandom.
using WorldSecret = std::array<std::uint32_t, 8>;

/// Has the calls of Random, for numbers that players must not be able to predict from those that
/// they have seen, as in shuffles and loot. The generator is ChaCha20.
///
/// As a parameter, it is keyed by a secret that is stored with the world and given to no client.
class SecureRandom : public detail::RandomDraws<SecureRandom> {
 public:
  /// `stream` and `substream` make the nonce, so each pair gives an independent sequence.
  SecureRandom(const WorldSecret& secret, std::uint64_t stream, std::uint32_t substream = 0)
      : secret_(secret), stream_(stream), substream_(substream) {}

  /// Returns 64 random bits.
  std::uint64_t next() {
    if (used_ == block_.size()) fill_block();
    return block_[used_++];
  }

 private:
  void fill_block();

  WorldSecret secret_;
  std::uint64_t stream_;
  std::uint32_t substream_;
  std::uint32_t blocks_ = 0;
  std::array<std::uint64_t, 8> block_{};
  std::size_t used_ = block_.size();
};

namespace detail {

[[nodiscard]] const WorldSecret& secret_of(const World& world);

/// Each row, input or timer starts a sequence of its own, as for Random.
template <>
struct Param<SecureRandom> : ParamBase {
  static constexpr unsigned call_sites = in_system | in_handler;
  static constexpr bool calls_library = true;

  explicit Param(Signature& signature) : secret(secret_of(*signature.world)) {}

  struct Fetch : ReadOnlyFetch {
    Fetch(const Param& param, const IterContext& given) : secret(param.secret), iter(given) {}

    SecureRandom load(void* const* /*columns*/, std::size_t row) const {
      return {secret, iter.seed,
              iter.chunk == nullptr ? iter.job_index : iter.chunk->entities()[row].index()};
    }

    const WorldSecret& secret;
    const IterContext& iter;
  };

  const WorldSecret& secret;
};

}  // namespace detail
}  // namespace orrery
