#include "grpc/request_parser.hpp"

#include <random>

#include "../catch.hpp"
#include "fleet.hpp"

namespace orrery::server {
namespace {

bool parser_accepts(const std::string& bytes, google::protobuf::Message& request) {
  try {
    parse_request(bytes, request, {});
    return true;
  } catch (const StatusError&) {
    return false;
  }
}

TEST_CASE("the request scan refuses only what protobuf rejects or would leave unknown") {
  const auto requests = valid_requests();
  const std::string valid =
      std::ranges::find(requests, "Update", &std::pair<std::string, std::string>::first)->second;
  std::mt19937 random(3);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string bytes = valid;
    char& victim = bytes[random() % bytes.size()];
    // The high bit stays, or protobuf would log each string that is no longer UTF-8.
    victim = static_cast<char>(victim ^ (1 << random() % 7));

    CAPTURE(round);
    v1::UpdateRequest ours;
    std::string error;
    try {
      parse_request(bytes, ours, {});
    } catch (const StatusError& refused) {
      error = refused.what();
    }
    v1::UpdateRequest theirs;
    const bool parses = theirs.ParseFromString(bytes);
    CAPTURE(error);
    REQUIRE((error.find("is malformed") == std::string::npos) == parses);
    if (!error.empty()) continue;
    ++accepted;
    const std::size_t size = theirs.ByteSizeLong();
    theirs.DiscardUnknownFields();
    REQUIRE(theirs.ByteSizeLong() == size);
  }
  CHECK(accepted > 1000);
  CHECK(accepted < 4500);
}

TEST_CASE("a request may nest as deep as protobuf's parser allows, and no deeper") {
  google::protobuf::Value root;
  google::protobuf::Value* leaf = &root;
  int refused = 0;
  for (int lists = 0; lists < 55; ++lists) {
    leaf = leaf->mutable_list_value()->add_values();
    google::protobuf::Value parsed;
    const bool parses = parsed.ParseFromString(root.SerializeAsString());
    REQUIRE(parser_accepts(root.SerializeAsString(), parsed) == parses);
    refused += parses ? 0 : 1;
  }
  CHECK(refused == 5);
}

}  // namespace
}  // namespace orrery::server
