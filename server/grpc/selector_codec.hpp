#pragma once

#include <orrery/v1/types.pb.h>

#include <orrery/selector.hpp>

#include "grpc/decode_context.hpp"

namespace orrery::server {

/// Terms are bounded because each may be tested on every entity, on the tick thread.
constexpr std::size_t max_selector_terms = 256;

/// Bounds the comparisons that each walk a stored value, for every row that they test.
void require_few_walks(std::span<const Comparison> comparisons);

Term decode_pattern(const v1::RelationPattern& pattern, const DecodeContext& context);
Comparison decode_comparison(const v1::Comparison& comparison, const KindRange& kinds,
                             const DecodeContext& context);
Selector decode_selector(const v1::Selector& selector, const DecodeContext& context);

}  // namespace orrery::server
