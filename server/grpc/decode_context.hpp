#pragma once

#include <fmt/core.h>

#include <span>
#include <string>
#include <utility>

#include "base/limits.hpp"
#include "base/status.hpp"
#include "grpc/enum_codec.hpp"
#include "state/catalog.hpp"
#include "state/emit_layout.hpp"
#include "state/value_edit.hpp"

namespace orrery::server {

/// All that decoding a request needs to know.
struct DecodeContext {
  const Catalog& catalog;
  const Limits& limits;
  /// Whether a decoded write keeps its encoded request, which the journal needs.
  bool keeps_requests = false;
  /// Whether the input Allocated comes from Agones, so that no client may send it.
  bool under_agones = false;
  /// Whether the request comes from a record of format 1, and is validated as it was then.
  bool format_1 = false;
  /// The inputs of a recorded Emit that were found invalid when it was first decoded.
  std::span<const InvalidInputs> recorded_invalid{};
  /// Set by a decoder that has left an error for the tick thread to report.
  mutable bool deferred_error = false;
  /// Set by a decoder that has given an input the verdict `invalid`, and gone on.
  mutable bool isolated_error = false;
  /// Counts the compound values, which defaults can make far larger than the request.
  mutable ValueBudget values{limits, limits.decoded_bytes, "limits.decoded_bytes"};
  mutable EnumChecker enums{};
};

/// Throws INVALID_ARGUMENT.
template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw StatusError(Code::invalid_argument,
                    fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace orrery::server
