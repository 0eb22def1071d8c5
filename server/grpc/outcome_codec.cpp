#include "grpc/outcome_codec.hpp"

#include <algorithm>

#include "base/call.hpp"
#include "base/text.hpp"
#include "grpc/column_codec.hpp"
#include "grpc/omit_largest.hpp"
#include "grpc/value_codec.hpp"
#include "state/value_size.hpp"

namespace orrery::server {
namespace {

/// The least that a verdict's reason and reply take on the wire.
std::size_t min_verdict_bytes(const Verdict& verdict) {
  return verdict.reason.size() + (verdict.reply ? min_wire_bytes(*verdict.reply) : 0);
}

/// What one response spends on saying again, for later rows, why a whole batch is invalid.
constexpr std::size_t max_repeated_reason_bytes = 16'384;

/// Gives the verdicts of a call's inputs in order of arrival, the invalid among the others.
class VerdictCursor {
 public:
  explicit VerdictCursor(const Outcome& outcome) : outcome_(outcome) {
    for (const InvalidInputs& run : outcome.layout.invalid) {
      invalid_.push_back({Verdict::Outcome::invalid, run.reason});
    }
  }

  /// The result lasts as long as the cursor and the outcome.
  const Verdict& next() {
    const std::span runs = outcome_.layout.invalid;
    const std::size_t input = input_++;
    if (run_ == runs.size() || input < runs[run_].first) return outcome_.verdicts[queued_++];
    const Verdict& verdict = invalid_[run_];
    if (input_ == runs[run_].first + runs[run_].count) ++run_;
    return verdict;
  }

 private:
  const Outcome& outcome_;
  /// One for each run of invalid inputs.
  std::vector<Verdict> invalid_;
  std::size_t input_ = 0;
  std::size_t queued_ = 0;
  std::size_t run_ = 0;
};

/// A verdict whose reason or reply has yet to be encoded, and the least that those take.
struct VerdictDetail {
  const Verdict* verdict;
  v1::Verdict* out;
  std::size_t bytes;
};

/// Encodes every outcome, and returns what is left to encode.
std::vector<VerdictDetail> encode_outcomes(const Outcome& outcome, VerdictCursor& verdicts,
                                           v1::EmitResponse& out) {
  std::vector<VerdictDetail> details;
  std::size_t repeated_bytes = 0;
  const auto encode = [&](const Verdict& verdict, v1::Verdict& encoded) {
    encoded.set_outcome(static_cast<v1::Verdict::Outcome>(verdict.outcome));
    if (verdict.reason.empty() && !verdict.reply) return;
    if (!details.empty() && details.back().verdict == &verdict) {
      repeated_bytes += verdict.reason.size();
      if (repeated_bytes > max_repeated_reason_bytes) return encoded.set_omitted(true);
    }
    details.push_back({&verdict, &encoded, min_verdict_bytes(verdict)});
  };
  const std::uint64_t singles = outcome.layout.single_inputs(outcome.verdicts.size());
  for (std::uint64_t i = 0; i < singles; ++i) encode(verdicts.next(), *out.add_verdicts());
  for (const std::uint32_t rows : outcome.layout.batches) {
    v1::BatchVerdicts& batch = *out.add_batches();
    batch.set_count(rows);
    for (std::uint32_t row = 0; row < rows; ++row) {
      const Verdict& verdict = verdicts.next();
      if (verdict.outcome == Verdict::Outcome::accepted && !verdict.reply) continue;
      batch.add_rows(row);
      encode(verdict, *batch.add_verdicts());
    }
  }
  return details;
}

/// Marks the largest details as omitted, until the others may fit a response. A reply takes far
/// more memory as a Struct than packed, so those are not encoded at all.
void omit_without_room(std::span<const VerdictDetail> details) {
  std::size_t total = 0;
  for (const VerdictDetail& detail : details) total += detail.bytes;
  if (total <= max_response_bytes) return;
  std::vector<const VerdictDetail*> by_size;
  by_size.reserve(details.size());
  for (const VerdictDetail& detail : details) by_size.push_back(&detail);
  std::ranges::sort(by_size, [](const VerdictDetail* a, const VerdictDetail* b) {
    return a->bytes != b->bytes ? a->bytes > b->bytes : a < b;
  });
  for (auto next = by_size.begin(); total > max_response_bytes; ++next) {
    total -= (*next)->bytes;
    (*next)->out->set_omitted(true);
  }
}

}  // namespace

std::size_t min_response_bytes(const Write& write) {
  if (const auto* spawn = std::get_if<SpawnWrite>(&write.action)) return spawn->count * 8;
  const auto* emit = std::get_if<EmitWrite>(&write.action);
  if (emit == nullptr || emit->skip_verdicts) return 0;
  return 4 * (emit->inputs.size() + emit->layout.invalid_inputs());
}

void encode_outcome(const Outcome& outcome, v1::SpawnResponse& out) {
  encode_entities(outcome.spawned, *out.mutable_entities());
}

void encode_outcome(const Outcome& outcome, v1::DespawnResponse& out) {
  out.set_despawned(outcome.despawned);
}

void encode_outcome(const Outcome& outcome, v1::EmitResponse& out) {
  out.MergeFromString(outcome.encoded_verdicts);
  VerdictCursor verdicts(outcome);
  const std::vector<VerdictDetail> details = encode_outcomes(outcome, verdicts, out);
  omit_without_room(details);
  std::vector<v1::Verdict*> with_text;
  for (const auto& [verdict, encoded, bytes] : details) {
    if (encoded->omitted()) continue;
    encoded->set_reason(valid_utf8(verdict->reason));
    if (verdict->reply) encode_struct(*verdict->reply, *encoded->mutable_reply());
    with_text.push_back(encoded);
  }
  omit_largest(out, std::move(with_text), [](v1::Verdict& verdict) {
    verdict.clear_reason();
    verdict.clear_reply();
    verdict.set_omitted(true);
  });
}

std::string encode_verdicts(const Outcome& outcome) {
  v1::EmitResponse response;
  encode_outcome(outcome, response);
  return response.SerializeAsString();
}

}  // namespace orrery::server
