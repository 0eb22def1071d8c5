#pragma once

#include <fmt/core.h>

#include <orrery/error.hpp>
#include <string>
#include <utility>

#include "call/status.hpp"
#include "config/limits.hpp"
#include "simulation/catalog.hpp"

namespace orrery::server {

/// All that decoding a request needs to know.
struct Decoding {
  const Catalog& catalog;
  const Limits& limits;
  /// Whether writes are to keep their request, for a journal.
  bool keeps_requests = false;
  /// Set by a decoder that has left its refusal for the tick thread to give.
  mutable bool refused = false;
};

/// Throws INVALID_ARGUMENT.
template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Refusal(Code::invalid_argument, fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Throws RESOURCE_EXHAUSTED if `amount` is over `limit`. `setting` moves the limit, if any does.
inline void require_at_most(std::uint64_t amount, std::uint64_t limit, std::string_view what,
                            std::string_view setting = {}) {
  if (amount <= limit) return;
  throw Refusal(Code::resource_exhausted,
                fmt::format("{} is {}, and the limit is {}{}", what, amount, limit,
                            setting.empty() ? "" : fmt::format(" ({})", setting)));
}

/// A field as errors name it, with or without a registered type.
struct FieldName {
  std::string_view type;
  std::string_view field;

  [[nodiscard]] std::string text() const { return (std::string(type) += '.') += field; }
};

inline FieldName name_of(FieldRef field) { return {field.type->name(), field.field().name}; }

}  // namespace orrery::server
