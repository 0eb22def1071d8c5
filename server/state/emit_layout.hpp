#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace orrery::server {

/// With these two, every outcome of a call fits its response, once reasons and replies are omitted.
constexpr std::uint64_t max_emit_inputs = 400'000;
constexpr std::uint64_t max_emit_batches = 10'000;

/// Consecutive inputs that were malformed for one reason, and so were not queued.
struct InvalidInputs {
  /// The index of the first among all of the call's inputs, in order of arrival.
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::string reason;
};

/// Says where the inputs that an Emit queued stood in its request, so that the response can mirror
/// the request. The inputs that are in no batch come first.
struct EmitLayout {
  /// The number of inputs in each batch, including the invalid ones.
  std::vector<std::uint32_t> batches;
  /// In order of arrival.
  std::vector<InvalidInputs> invalid;

  [[nodiscard]] bool empty() const { return batches.empty() && invalid.empty(); }
  [[nodiscard]] std::uint64_t invalid_inputs() const;
  /// The number of inputs that are in no batch, if the call queued that many in all.
  [[nodiscard]] std::uint64_t single_inputs(std::uint64_t queued) const;
  /// Whether a call that queued that many inputs could have this layout.
  [[nodiscard]] bool fits(std::uint64_t queued) const;
};

}  // namespace orrery::server
