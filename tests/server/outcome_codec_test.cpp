#include "grpc/outcome_codec.hpp"

#include <orrery/world.hpp>

#include "../catch.hpp"
#include "base/call.hpp"

namespace orrery::server {

TEST_CASE("replies that a response has no room for are never encoded") {
  World world;
  const Type& type = world.define(
      {.name = "Tiles", .fields = {Field::of("all", Shape::array(FieldType::u8, 65'536))}});
  Outcome outcome;
  outcome.verdicts.assign(100, {.outcome = Verdict::Outcome::accepted, .reply = Value(type)});
  outcome.verdicts.push_back({.outcome = Verdict::Outcome::cancelled, .reason = "no"});

  // An arena frees nothing, so it shows all that was ever built.
  google::protobuf::Arena arena;
  auto& response = *google::protobuf::Arena::CreateMessage<v1::EmitResponse>(&arena);
  encode_outcome(outcome, response);
  CHECK(arena.SpaceUsed() < 16 * max_response_bytes);
  CHECK(response.ByteSizeLong() <= max_response_bytes);
  CHECK(response.ByteSizeLong() > max_response_bytes * 3 / 4);
  CHECK(response.verdicts(0).omitted());
  CHECK(response.verdicts(99).has_reply());
  CHECK(response.verdicts(100).reason() == "no");
}

TEST_CASE("each row of a batch counts towards the room that an Emit's response needs") {
  World world;
  const Type& type = world.define({.name = "Nod", .kind = Kind::input});
  EmitWrite emit;
  emit.inputs.assign(1000, {Value(type), Entity()});
  emit.layout = {.batches = {1000, 10}, .invalid = {{1000, 10, "bad"}}};
  CHECK(min_response_bytes({.action = emit}) == 4040);
}

TEST_CASE("the most inputs and batches that an Emit may have all get their outcome in 4 MiB") {
  // Rows with large indices, and batches of one row, take the most bytes.
  Outcome outcome;
  outcome.layout.batches.assign(max_emit_batches, 1);
  outcome.layout.batches[0] = max_emit_inputs - max_emit_batches + 1;
  outcome.layout.invalid = {{0, max_emit_inputs, std::string(1000, 'x')}};
  v1::EmitResponse response;
  encode_outcome(outcome, response);
  CHECK(response.ByteSizeLong() + stamp_bytes <= max_response_bytes);
  std::uint64_t invalid = 0;
  std::uint64_t explained = 0;
  for (const v1::BatchVerdicts& batch : response.batches()) {
    for (const v1::Verdict& verdict : batch.verdicts()) {
      invalid += verdict.outcome() == v1::Verdict::OUTCOME_INVALID ? 1 : 0;
      explained += verdict.omitted() ? 0 : 1;
    }
  }
  CHECK(invalid == max_emit_inputs);
  CHECK(explained > 0);
}

}  // namespace orrery::server
