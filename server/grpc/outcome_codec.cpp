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
  std::size_t bytes = verdict.reason.size();
  if (!verdict.reply) return bytes;
  const std::span fields = verdict.reply->type().fields();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Packed value = PackedWriter().value(verdict.reply->get(i)).finish();
    bytes += wire_bytes({fields[i].shape, value});
  }
  return bytes;
}

/// Marks the largest verdicts, until the others may fit a response. A reply takes far more memory
/// as a Struct than packed, so those are not encoded at all.
std::vector<bool> verdicts_without_room(std::span<const Verdict> verdicts) {
  std::vector<std::pair<std::size_t, std::size_t>> by_size;
  std::size_t total = 0;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const std::size_t bytes = min_verdict_bytes(verdicts[i]);
    if (bytes != 0) by_size.emplace_back(bytes, i);
    total += bytes;
  }
  std::vector<bool> marked(verdicts.size());
  if (total <= max_response_bytes) return marked;
  std::ranges::sort(by_size, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first > b.first : a.second < b.second;
  });
  for (auto next = by_size.begin(); total > max_response_bytes; ++next) {
    total -= next->first;
    marked[next->second] = true;
  }
  return marked;
}

}  // namespace

std::size_t min_response_bytes(const Write& write) {
  if (const auto* spawn = std::get_if<SpawnWrite>(&write.action)) return spawn->count * 8;
  const auto* emit = std::get_if<EmitWrite>(&write.action);
  return emit == nullptr || emit->skip_verdicts ? 0 : emit->inputs.size() * 4;
}

void encode_outcome(const Outcome& outcome, v1::SpawnResponse& out) {
  encode_entities(outcome.spawned, *out.mutable_entities());
}

void encode_outcome(const Outcome& outcome, v1::DespawnResponse& out) {
  out.set_despawned(outcome.despawned);
}

void encode_outcome(const Outcome& outcome, v1::EmitResponse& out) {
  out.MergeFromString(outcome.encoded_verdicts);
  const std::vector<bool> without_room = verdicts_without_room(outcome.verdicts);
  for (std::size_t i = 0; i < outcome.verdicts.size(); ++i) {
    const Verdict& verdict = outcome.verdicts[i];
    v1::Verdict& encoded = *out.add_verdicts();
    encoded.set_outcome(static_cast<v1::Verdict::Outcome>(verdict.outcome));
    if (without_room[i]) {
      encoded.set_omitted(true);
      continue;
    }
    encoded.set_reason(valid_utf8(verdict.reason));
    if (verdict.reply) encode_struct(*verdict.reply, *encoded.mutable_reply());
  }
  std::vector<v1::Verdict*> with_text;
  for (v1::Verdict& verdict : *out.mutable_verdicts()) {
    if (verdict.has_reply() || !verdict.reason().empty()) with_text.push_back(&verdict);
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
