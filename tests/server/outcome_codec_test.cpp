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

}  // namespace orrery::server
