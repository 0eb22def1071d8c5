#include "load/view_copy.hpp"

#include <google/protobuf/text_format.h>

#include "../catch.hpp"

namespace orrery::load {
namespace {

template <class Message>
Message parsed(const std::string& text) {
  Message message;
  REQUIRE(google::protobuf::TextFormat::ParseFromString(text, &message));
  return message;
}

TEST_CASE("a view's copy counts each way in which it can differ from the world") {
  const std::string near = R"(entities: [1, 2] columns {field: "P.x" floats: [0, 3]}
                                               columns {field: "P.z" floats: [0, 4]})";
  const std::string far = R"(entities: 3 columns {field: "P.x" floats: 5.5})";
  const std::array tables{parsed<v1::Table>(near), parsed<v1::Table>(far)};
  const std::vector<EntityPosition> expected = PositionIndex(tables).within_radius(1, 5);
  ViewCopy copy;
  CHECK(copy.mismatches(expected) == 2);
  copy.apply(parsed<v1::ViewDelta>("entered {" + near + "}"));
  CHECK(copy.mismatches(expected) == 0);

  copy.apply(parsed<v1::ViewDelta>(GENERATE_REF(
      as<std::string>{}, "left: 2", "left: 3", "entered {" + far + "}", "updated {" + far + "}",
      R"(updated {entities: 2 columns {field: "P.y" floats: -0.0}})")));
  CHECK(copy.mismatches(expected) == 1);
}

}  // namespace
}  // namespace orrery::load
